#pragma once

#include "Kernel.h"

/// The function table, in parts. Each is in the source file of its name.
namespace plait::functions {

std::span<const Entry> dateArithmetic();
std::span<const Entry> dateConstructors();
std::span<const Entry> dateFields();
std::span<const Entry> dateParsing();
std::span<const Entry> datePeriods();
std::span<const Entry> datePrinting();
std::span<const Entry> encodings();
std::span<const Entry> integers();
std::span<const Entry> jsonFunctions();
std::span<const Entry> listAggregates();
std::span<const Entry> listNumbers();
std::span<const Entry> lists();
std::span<const Entry> listSearches();
std::span<const Entry> maths();
std::span<const Entry> patterns();
std::span<const Entry> regularExpressions();
std::span<const Entry> rounding();
std::span<const Entry> strings();
std::span<const Entry> structsAndMaps();
std::span<const Entry> substrings();
std::span<const Entry> zones();

} // namespace plait::functions

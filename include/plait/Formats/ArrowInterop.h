#pragma once

#include "plait/Catalog/Table.h"
#include "plait/Storage/Chunk.h"

#include <functional>
#include <memory>

struct ArrowArrayStream;

namespace plait::formats {

/// Takes over `stream` and drains it, keeping its buffers without a copy, so
/// that the table can be scanned any number of times. In a field with
/// the metadata `plait.nan_is_null`, scans take NaN for NULL. Throws `Error`.
std::shared_ptr<const Table> importArrow(ArrowArrayStream *stream);

/// Gives the next rows, or null after the last. May throw `Error`.
using ChunkSource = std::function<std::shared_ptr<const storage::Chunk>()>;

/// Fills `out` with a stream of the chunks, whose columns have the physical
/// types of `schema`. Arrays share a chunk's memory where the layouts agree,
/// and keep it alive. Each field's metadata has its OID under `postgres.oid`.
/// A TIMESTAMPTZ names `zone`, or UTC.
void exportArrow(const Schema &schema, ChunkSource source,
                 ArrowArrayStream *out, const TimeZone *zone = nullptr);

} // namespace plait::formats

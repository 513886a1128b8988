#pragma once

#include "plait/Frontend/Toy/Ast.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/ADT/StringMap.h"

/// A Toy program in, `toy` IR out.
namespace plait::toy {

struct GeneratedProgram {
  /// A generic `toy.func` for each def. Only `main` is public.
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// For each def that returns a struct, its definition in the program.
  llvm::StringMap<const StructDefinition *> structResults;
};

/// Resolves names and fields. Shapes are left to `toy-infer-shapes`.
Expected<GeneratedProgram> generate(const Program &source,
                                    llvm::StringRef fileName,
                                    mlir::MLIRContext &context);

/// Makes a function named `entry` the only public one. It calls `callee` on
/// tensors of the given types, and takes and gives each struct as its tensors,
/// depth first.
void addEntry(mlir::ModuleOp module, llvm::StringRef entry,
              llvm::StringRef callee, mlir::TypeRange tensors);

} // namespace plait::toy

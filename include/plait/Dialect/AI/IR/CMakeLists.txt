add_mlir_dialect(AIOps ai)

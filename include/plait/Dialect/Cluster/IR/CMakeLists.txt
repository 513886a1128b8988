add_mlir_dialect(ClusterOps cluster)

#include "plait/Engine/Registration.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

int main(int argc, char **argv) {
  plait::registerPasses();
  mlir::DialectRegistry registry;
  plait::registerDialects(registry);
  plait::registerTensorDialects(registry);
  return mlir::asMainReturnCode(
      mlir::MlirOptMain(argc, argv, "Plait's MLIR driver\n", registry));
}

#include "Hello/HelloOps.h"
#include "Hello/HelloPasses.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace hello {

#define GEN_PASS_DEF_LOWERTOLLVM
#include "Hello/HelloPasses.h.inc"

namespace {

/// Writes calls of `printf`, and declares what they need once in the module.
class Printer {
public:
  explicit Printer(ModuleOp module) : symbols(module) {}

  void print(OpBuilder &b, Location loc, StringRef format,
             ValueRange values = {}) {
    SmallVector<Value> arguments{
        LLVM::AddressOfOp::create(b, loc, globalFor(format, loc))};
    llvm::append_range(arguments, values);
    LLVM::CallOp::create(b, loc, declarePrintf(loc), arguments);
  }

  /// A loop for each axis but the last, then one for the row.
  void printElements(OpBuilder &b, Location loc, Value memref) {
    const ArrayRef<int64_t> shape =
        cast<ShapedType>(memref.getType()).getShape();
    const size_t rowAxes = shape.empty() ? 0 : 1;
    forEachIndex(b, loc, shape.drop_back(rowAxes),
                 [&](OpBuilder &b, Location, ValueRange row) {
                   forEachIndex(b, loc, shape.take_back(rowAxes),
                                [&](OpBuilder &b, Location, ValueRange column) {
                                  SmallVector<Value> index(row);
                                  llvm::append_range(index, column);
                                  const Value number = memref::LoadOp::create(
                                      b, loc, memref, index);
                                  print(b, loc, "%f ", number);
                                });
                   print(b, loc, "\n");
                 });
  }

private:
  static void
  forEachIndex(OpBuilder &b, Location loc, ArrayRef<int64_t> shape,
               function_ref<void(OpBuilder &, Location, ValueRange)> body) {
    const SmallVector<int64_t> zeros(shape.size(), 0);
    const SmallVector<int64_t> ones(shape.size(), 1);
    affine::buildAffineLoopNest(b, loc, zeros, shape, ones, body);
  }

  LLVM::GlobalOp globalFor(StringRef text, Location loc) {
    LLVM::GlobalOp &global = texts[text];
    if (global)
      return global;
    OpBuilder b(loc.getContext());
    const StringAttr bytes = b.getStringAttr(text.str() + '\0');
    global = LLVM::GlobalOp::create(
        b, loc, LLVM::LLVMArrayType::get(b.getI8Type(), bytes.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, "text", bytes);
    symbols.insert(global);
    return global;
  }

  LLVM::LLVMFuncOp declarePrintf(Location loc) {
    if (auto declared = symbols.lookup<LLVM::LLVMFuncOp>("printf"))
      return declared;
    OpBuilder b(loc.getContext());
    const auto type = LLVM::LLVMFunctionType::get(
        b.getI32Type(), {b.getType<LLVM::LLVMPointerType>()},
        /*isVarArg=*/true);
    auto function = LLVM::LLVMFuncOp::create(b, loc, "printf", type);
    symbols.insert(function);
    return function;
  }

  SymbolTable symbols;
  llvm::StringMap<LLVM::GlobalOp> texts;
};

/// A `hello.print` of a tensor stays, for the conversion to report.
void lowerPrinting(ModuleOp module) {
  Printer printer(module);
  module.walk([&](WorldOp op) {
    OpBuilder b(op);
    printer.print(b, op.getLoc(), "Hello, World!\n");
    op.erase();
  });
  module.walk([&](PrintOp op) {
    if (!isa<MemRefType>(op.getInput().getType()))
      return;
    OpBuilder b(op);
    printer.printElements(b, op.getLoc(), op.getInput());
    op.erase();
  });
}

/// Else the exit status would be whatever a register happens to hold.
void returnZeroFromMain(ModuleOp module) {
  auto main = module.lookupSymbol<func::FuncOp>("main");
  if (!main || main.getNumResults() > 0 || !main.symbolKnownUseEmpty(module))
    return;
  OpBuilder b(main);
  main.setType(b.getFunctionType(main.getArgumentTypes(), b.getI32Type()));
  for (func::ReturnOp end : main.getOps<func::ReturnOp>()) {
    b.setInsertionPoint(end);
    const Value zero =
        arith::ConstantOp::create(b, end.getLoc(), b.getI32IntegerAttr(0));
    end->setOperands(zero);
  }
}

struct LowerToLLVM final : impl::LowerToLLVMBase<LowerToLLVM> {
  void runOnOperation() override {
    const ModuleOp module = getOperation();
    lowerPrinting(module);
    returnZeroFromMain(module);

    // Upstream's patterns chain: affine becomes scf, then cf, then llvm.
    const LLVMTypeConverter types(&getContext());
    RewritePatternSet patterns(&getContext());
    populateAffineToStdConversionPatterns(patterns);
    populateSCFToControlFlowConversionPatterns(patterns);
    arith::populateArithToLLVMConversionPatterns(types, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
    populateFuncToLLVMConversionPatterns(types, patterns);

    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    if (failed(applyFullConversion(module, target, std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace
} // namespace hello

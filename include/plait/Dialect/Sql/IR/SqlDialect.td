#ifndef PLAIT_SQL_DIALECT_TD
#define PLAIT_SQL_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Sql_Dialect : Dialect {
  let name = "sql";
  let cppNamespace = "::mlir::sql";
  let summary = "Scalar expressions with SQL's types and NULL";
  let description = [{
    An *expression region* is one block of `sql` ops that ends in `sql.yield`.
    It speaks of one row, whose columns it reads by name.

    The block is a graph, evaluated on demand from the yield. An error, such as
    an overflow, is an op's result like any other: it passes to each op that
    demands the value, and stops the query if it reaches the yield. `sql.and`,
    `sql.or`, `sql.case` and `sql.coalesce` demand their operands from left to
    right, and only until they know their result. So every op is pure, and can
    be folded, copied or erased without a thought for control flow.

    Unless an op says otherwise, a NULL operand makes its result NULL.
  }];
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let extraClassDeclaration = [{
    Type parseType(DialectAsmParser &parser) const override;
    void printType(Type type, DialectAsmPrinter &printer) const override;
  }];
}

def Sql_ValueType : TypeDef<Sql_Dialect, "Value"> {
  let typeName = "sql.value";
  let summary = "a SQL type";
  let description = [{
    Written as the type's name: `!sql.bigint`, `!sql.decimal<15, 2>`,
    `!sql.list<text>`, `!sql.array<real, 3>`, `!sql.map<text, bigint>`,
    `!sql.struct<"x": double, "y": double>`. Any value may be NULL. Whether it
    really can is a fact that analysis finds, since an outer join changes it
    without changing the column.
  }];
  let parameters = (ins "::plait::LogicalType":$logical);
}

class Sql_TypeWhere<string test, string summary>
    : Type<And<[Sql_ValueType.predicate,
                CPred<"::mlir::sql::logicalType($_self)" # test>]>,
           summary, "::mlir::sql::ValueType">;

class Sql_TypeWithId<string id, string summary>
    : Sql_TypeWhere<".id == ::plait::TypeId::" # id, summary>,
      BuildableType<"$_builder.getType<::mlir::sql::ValueType>("
                    "::plait::TypeId::" # id # ")">;

def Sql_Boolean : Sql_TypeWithId<"Boolean", "a boolean">;
def Sql_Integer : Sql_TypeWithId<"Integer", "an integer">;
def Sql_Numeric : Sql_TypeWhere<".isNumeric()", "a number">;
def Sql_String : Sql_TypeWhere<".isString()", "a text or a blob">;

def Sql_HasOperands
    : PredOpTrait<"it has an operand", CPred<"$_op.getNumOperands() > 0">>;

/// The region of an op that evaluates expressions.
def Sql_Expressions : Region<CPred<"::mlir::sql::isExpressionRegion($_self)">,
                             "one block that ends in sql.yield">;

/// One that yields conditions. They are tested in order, each only on the rows
/// for which all before it are true.
def Sql_Conditions : Region<CPred<"::mlir::sql::isConditionRegion($_self)">,
                            "one block that ends in a sql.yield of booleans">;

#endif // PLAIT_SQL_DIALECT_TD

#ifndef PLAIT_SQL_ATTRIBUTES_TD
#define PLAIT_SQL_ATTRIBUTES_TD

include "mlir/IR/BuiltinAttributeInterfaces.td"
include "plait/Dialect/Sql/IR/SqlDialect.td"

class Sql_Attr<string name, string attrMnemonic, list<Trait> traits = []>
    : AttrDef<Sql_Dialect, name, traits> {
  let mnemonic = attrMnemonic;
}

/// A list that prints as `[a, b]`.
class Sql_ListAttr<Dialect dialect, string name, string attrMnemonic,
                   string element>
    : ArrayOfAttr<dialect, name, attrMnemonic, element> {
  let assemblyFormat = "`[` (`]`) : ($value^ `]`)?";
  // Upstream's leaves the namespace out, which fails in another dialect's ops.
  let constBuilderCall = "$_builder.getAttr<" # dialect.cppNamespace # "::" #
                         name # "Attr>($0)";
}

def Sql_ColumnAttr : Sql_Attr<"Column", "column", [TypedAttrInterface]> {
  let summary = "The identity of a column";
  let description = [{
    One op of a query defines each name: `@price : !sql.double`. A name stays
    valid however operators are reordered, which a position would not.
  }];
  let parameters = (ins "StringAttr":$name, "::mlir::sql::ValueType":$type);
  let hasCustomAssemblyFormat = 1;
}

def Sql_ColumnsAttr
    : Sql_ListAttr<Sql_Dialect, "Columns", "columns", "::mlir::sql::ColumnAttr">;

def Sql_LiteralAttr : Sql_Attr<"Literal", "literal", [TypedAttrInterface]> {
  let summary = "A value";
  let description = [{
    Spelled as a cast to text spells it: `"2026-01-31" : !sql.date`, or
    `null : !sql.date`.
  }];
  let parameters = (ins "Type":$type, "bool":$null,
                        StringRefParameter<"a string, or a Datum">:$bytes);
  let builders = [AttrBuilder<(ins "const ::plait::Value &":$value)>];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    ::plait::Value getValue() const;
    /// A long string's bytes live as long as the context.
    ::plait::Datum getDatum() const;
  }];
}

def Sql_LiteralsAttr : Sql_ListAttr<Sql_Dialect, "Literals", "literals",
                                    "::mlir::sql::LiteralAttr">;

def Sql_FactsAttr : Sql_Attr<"Facts", "facts"> {
  let summary = "What holds for every value of a column";
  let description = [{
    `<not_null, range [1, 50]>`. Either part may be missing. The range is of the
    stored integer: days for a date, the digits of a decimal.
  }];
  let parameters = (ins "bool":$nullable,
                        "std::optional<::plait::IntegerRange>":$range);
  let builders = [AttrBuilder<(ins "const Facts &":$facts, "Type":$type)>];
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    Facts getFacts(Type type) const;
  }];
}

def Sql_FrameAttr : Sql_Attr<"Frame", "frame"> {
  let summary = "The rows of its partition that a window call sees from a row";
  let description = [{
    `rows [-3, 0]` counts rows from the current one, and `groups [unbounded, 0]`
    groups of peers. Both ends are included. A bound may also be a column, as
    in `groups [@earliest : !sql.date, 0] of @day : !sql.date`: it then holds the
    value that `key`, which rises or falls with the window's one sort key, has at
    that end. This is SQL's RANGE.
  }];
  let parameters = (ins "bool":$groups, "Attribute":$start, "Attribute":$end,
                        "ColumnAttr":$key);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

def Sql_WindowAttr : Sql_Attr<"Window", "window"> {
  let summary = "A column computed over a window";
  let description = [{
    `function` names a `plait::WindowFunction` or a `plait::Aggregate`.
  }];
  let parameters = (ins "ColumnAttr":$result, "StringAttr":$function,
                        "ColumnsAttr":$arguments, "FrameAttr":$frame);
  let assemblyFormat = "$result `=` $function $arguments $frame";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    /// The arguments, and the columns of the frame.
    SmallVector<ColumnAttr> getReadColumns() const;
  }];
}

def Sql_WindowsAttr : Sql_ListAttr<Sql_Dialect, "Windows", "windows",
                                   "::mlir::sql::WindowAttr">;

#endif // PLAIT_SQL_ATTRIBUTES_TD

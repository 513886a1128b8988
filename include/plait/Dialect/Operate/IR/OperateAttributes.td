#ifndef PLAIT_OPERATE_ATTRIBUTES_TD
#define PLAIT_OPERATE_ATTRIBUTES_TD

include "plait/Dialect/Operate/IR/OperateDialect.td"
include "plait/Dialect/Operate/IR/OperateEnums.td"
include "plait/Dialect/Sql/IR/SqlAttributes.td"

class Operate_Attr<string name, string attrMnemonic>
    : AttrDef<Operate_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def Operate_SlotAttr : Operate_Attr<"Slot", "slot"> {
  let summary = "A column as a scan delivers it or a state stores it";
  let description = [{
    The facts decide how many bytes it takes. In an aggregation's state, the
    accumulator says how a value joins those before it; a `kernel` names a
    `plait::Aggregate`.
  }];
  let parameters = (ins "::mlir::sql::ColumnAttr":$column,
                        "::mlir::sql::FactsAttr":$facts,
                        OptionalParameter<"std::optional<Accumulator>">:$accumulator,
                        OptionalParameter<"StringAttr">:$kernel);
  let builders = [AttrBuilderWithInferredContext<
      (ins "::mlir::sql::ColumnAttr":$column, "const ::mlir::sql::Facts &":$facts,
           CArg<"std::optional<Accumulator>", "{}">:$accumulator,
           CArg<"StringAttr", "{}">:$kernel), [{
    MLIRContext *context = column.getContext();
    return $_get(context, column,
                 sql::FactsAttr::get(context, facts, column.getType()),
                 accumulator, kernel);
  }]>];
  let assemblyFormat = "`` $column $facts (`by` $accumulator^)? (`of` $kernel^)?";
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    ::plait::LogicalType logicalType() const {
      return getColumn().getType().getLogical();
    }
    sql::Facts facts() const { return getFacts().getFacts(getColumn().getType()); }
    /// The table's entry for a `kernel`, or null.
    const ::plait::Aggregate *aggregate() const;
    /// Whether it is an exact sum that no range proves to stay within its type.
    bool isUnboundedSum() const;
    /// The narrowest physical type that holds every value.
    ::plait::PhysicalType narrowestType() const {
      return logicalType().isIntegerBacked() ? facts().range.narrowestType()
                                             : logicalType().physical();
    }
  }];
}

def Operate_SlotsAttr : Sql_ListAttr<Operate_Dialect, "Slots", "slots", "SlotAttr">;

def Operate_OrderAttr : Operate_Attr<"Order", "order"> {
  let summary = "A column to sort by";
  let parameters = (ins "::mlir::sql::ColumnAttr":$column, "bool":$descending,
                        "bool":$nullsFirst);
  let assemblyFormat = "`` $column `descending` $descending `nulls_first` $nullsFirst";
}

def Operate_OrdersAttr
    : Sql_ListAttr<Operate_Dialect, "Orders", "orders", "OrderAttr">;

def Operate_SchemaAttr : Operate_Attr<"Schema", "schema"> {
  let summary = "What each row of a state holds";
  let description = [{
    A join's key that is `not_null` is compared with `=`, so rows whose key is
    NULL match nothing; for any other key, NULL matches NULL. The rows of a
    `flagged` join also record whether a probe has matched them. Its `ranks` are
    one or two values that inequalities bound: the first from below and the
    second from above, each the other way round if `descending`.

    A buffer's `computed` slots are the results of its window's calls.
  }];
  let parameters = (ins "SlotsAttr":$keys, "SlotsAttr":$values,
                        DefaultValuedParameter<"bool", "false">:$flagged,
                        OptionalParameter<"OrdersAttr">:$ranks,
                        OptionalParameter<"SlotsAttr">:$computed);
  let builders = [AttrBuilder<(ins "ArrayRef<SlotAttr>":$keys,
                                   "ArrayRef<SlotAttr>":$values), [{
    return $_get($_ctxt, SlotsAttr::get($_ctxt, keys),
                 SlotsAttr::get($_ctxt, values), false, OrdersAttr(), SlotsAttr());
  }]>];
  let assemblyFormat = [{
    `<` `keys` $keys `values` $values (`flagged` $flagged^)? (`ranks` $ranks^)?
    (`computed` $computed^)? `>`
  }];
  let extraClassDeclaration = [{
    ArrayRef<OrderAttr> rankList() const {
      return getRanks() ? getRanks().getValue() : ArrayRef<OrderAttr>();
    }
    /// Whether a key is never NULL and fits in 64 bits.
    bool isSmallIntegerKey(size_t index) const;
    /// Whether a join's only key is such, and so serves as its hash.
    bool hasExactKey() const { return getKeys().size() == 1 && isSmallIntegerKey(0); }
    /// The product of the keys' domains, each with a place for NULL if it is
    /// nullable. Infinite unless all are integer-backed.
    double keyCombinations() const;
  }];
}

def Operate_FieldAttr : Operate_Attr<"Field", "field"> {
  let summary = "A slot filled from the table's column at `index`";
  let parameters = (ins "SlotAttr":$slot, "unsigned":$index);
  let assemblyFormat = "`<` `` $slot `from` $index `>`";
}

def Operate_FieldsAttr
    : Sql_ListAttr<Operate_Dialect, "Fields", "fields", "FieldAttr">;

def Operate_RowsAttr
    : Sql_ListAttr<Operate_Dialect, "Rows", "rows", "::mlir::sql::LiteralsAttr">;

#endif // PLAIT_OPERATE_ATTRIBUTES_TD

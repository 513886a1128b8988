#ifndef PLAIT_REL_PASSES_TD
#define PLAIT_REL_PASSES_TD

include "mlir/Pass/PassBase.td"

class Rel_Pass<string name> : Pass<"rel-" # name, "::mlir::rel::QueryOp">;

def RemoveRenames : Rel_Pass<"remove-renames"> {
  let summary = "Reads columns under the names that they were defined with";
  let description = [{
    Takes any query. Afterwards no relation has just one `rel.reference`, and no
    map merely copies a column of its input.
  }];
}

def PruneColumns : Rel_Pass<"prune-columns"> {
  let summary = "Drops the columns that nothing reads";
  let description = [{
    Takes any query. Also drops each map, aggregate and join that was there only
    for such columns.
  }];
}

def SimplifyJoins : Rel_Pass<"simplify-joins"> {
  let summary = "Gives each join the simplest kind that has its effect";
  let description = [{
    Takes any query.

    - A `single` join that cannot find two partners becomes `left`, under a map
      that sets its marker to false.
    - An outer join stops padding a side whose NULLs something above rejects,
      or that always has a partner.
    - A mark join stops being `three_valued` if its test is never NULL, or if
      all readers of its marker treat NULL as false.
    - A join that asks only whether a partner exists skips the sorting, limiting
      and removal of duplicates on its right side.
  }];
}

def SimplifyExpressions : Rel_Pass<"simplify-expressions"> {
  let summary = "Folds expressions, and brings conditions into normal form";
  let description = [{
    Takes any query. Afterwards a region computes nothing twice and nothing that
    the facts of its input decide. No condition is an AND, or an OR whose
    branches share a conjunct. NOT stands only before tests without an inverse,
    a literal is on the right of its comparison, and a constant LIKE pattern
    uses the cheapest function that can match it.
  }];
}

def PushConditions : Rel_Pass<"push-conditions"> {
  let summary = "Tests each condition as early as possible";
  let description = [{
    Works best on simplified expressions. Afterwards no filter lies on a filter,
    and a condition lies on the lowest operator that has its columns, along with
    what it implies for other tables. A mark join whose marker is a condition
    has become `semi` or `anti`, and a bound on a `row_number` has put a sort
    with that limit beneath its window.

    A condition that may raise passes neither a join nor a condition before it.
    A copy under `sql.try` goes in its place.
  }];
  let options = [
    Option<"intoShared", "into-shared", "bool", "false",
           "Let a relation with several references drop the rows that none of "
           "them keeps. A second run would add the same conditions again">
  ];
}

def Unnest : Rel_Pass<"unnest"> {
  let summary = "Turns lateral joins into ordinary ones";
  let description = [{
    Takes any query, and leaves no `lateral` join. Pushing conditions first lets
    it see how few rows the left sides have.
  }];
}

def ExpandDistinct : Rel_Pass<"expand-distinct"> {
  let summary = "Computes DISTINCT aggregates by grouping twice";
  let description = [{
    Takes a query without lateral joins, and leaves no `distinct` aggregation.
  }];
}

def DeferMaps : Rel_Pass<"defer-maps"> {
  let summary = "Computes columns late, and merges adjacent maps";
  let description = [{
    Takes a query without lateral joins. A map's column rises above the filters
    and limits that do not read it, and from between two joins, where it would
    keep them from being reordered.
  }];
}

def OrderJoins : Rel_Pass<"order-joins"> {
  let summary = "Picks the cheapest order of joins, and their build sides";
  let description = [{
    Takes a query without lateral joins, whose conditions are pushed down.
    Leaves its estimate of each operator's rows in the attribute `rel.rows`.
  }];
}

def AggregateEarly : Rel_Pass<"aggregate-early"> {
  let summary = "Groups rows beneath joins and computed keys, where that pays";
  let description = [{
    Takes a query whose joins are ordered. Splits an aggregate in two: one that
    groups a side of its joins by the columns read above it, and one that adds
    up the parts. Joins, and keys that are strings or expressions, then cost
    their time for each group and not for each row. Orders the joins again.
  }];
}

def GroupByCodes : Rel_Pass<"group-by-codes"> {
  let summary = "Groups by positions in a dictionary instead of by strings";
  let description = [{
    Takes a query without lateral joins. Where a key comes from a scanned field
    with a `dictionary`, the scan also gives its code, the aggregate groups by
    that, and a map above decodes it. Pruning then drops the string.
  }];
}

#endif // PLAIT_REL_PASSES_TD

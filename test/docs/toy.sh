cp examples/toy/geo.toy .

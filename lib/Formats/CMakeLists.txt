add_plait_library(PlaitFormats
  Arrow/ArrayReader.cpp
  Arrow/Export.cpp
  Arrow/Import.cpp
  Files.cpp
  InputFile.cpp
  Parquet/AccountedPool.cpp
  Parquet/ChunkReader.cpp
  Parquet/DefinitionLevels.cpp
  Parquet/FooterStatistics.cpp
  Parquet/HybridDecoder.cpp
  Parquet/PageValues.cpp
  Parquet/ParquetFile.cpp
  Parquet/ParquetTable.cpp
  SchemaUnion.cpp
  ValueConverter.cpp

  LINK_LIBS
  PlaitStorage
  Arrow::arrow_shared
  Parquet::parquet_shared
)
target_include_directories(PlaitFormats PRIVATE .)

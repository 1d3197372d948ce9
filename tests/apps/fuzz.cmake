# The fuzz targets in the ordinary build, for the replay of their corpus.
target_sources(test_corpus PRIVATE ${PROJECT_SOURCE_DIR}/tests/fuzz/targets.c)

# The fuzz targets in the ordinary build, for the replay of their corpus.
file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/fuzz/*.c)
target_sources(test_corpus PRIVATE ${sources})

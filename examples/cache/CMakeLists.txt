# One source, two programs: `cache_dev` loads its policy and logs, and `cache` has it compiled in.
set(CACHE_POLICY ${CMAKE_CURRENT_SOURCE_DIR}/eviction.tflite
    CACHE FILEPATH "The model that is compiled into the cache example")

add_executable(cache_dev cache.c workload.c)
target_link_libraries(cache_dev PRIVATE inlay_static m)

add_executable(cache cache.c workload.c)
target_link_libraries(cache PRIVATE inlay_static m)
target_compile_definitions(cache PRIVATE COMPILED_POLICY)
inlay_add_model(cache ${CACHE_POLICY} NAME eviction)

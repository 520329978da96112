add_library(test_tflite_client STATIC client.c layout.c)
target_link_libraries(test_tflite_client PUBLIC test_harness inlay_tflite_c inlay_shared)
target_include_directories(test_tflite_client PUBLIC ${PROJECT_SOURCE_DIR}/integrations)

add_folder_tests(test_tflite_client)

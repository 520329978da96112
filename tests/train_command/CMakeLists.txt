add_library(test_train_lessons STATIC lessons.c)
target_link_libraries(test_train_lessons PUBLIC test_compile_tools)
target_compile_definitions(test_train_lessons PUBLIC FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")

add_folder_tests(test_train_lessons)

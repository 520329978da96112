add_test(NAME delegate_examples
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/check_examples.sh $<TARGET_FILE:make_delegate_models>
                 $<TARGET_FILE:custom_op> $<TARGET_FILE:accelerator>)

/* Lists, tables, strings and variables, in small SavedModels. */
#include <string.h>

#include "savedmodel/models.h"

TEST(a_list_takes_its_shape_from_the_loop_that_fills_it) {
  write_model(
      "def more i l x > go:z:0; n = int32 () : 3; go = Less i n:output:0; end;"
      "def turn i l x > j:z:0 set:output_handle:0 x; one = int32 () : 1; j = AddV2 i one:output:0;"
      "f = Cast j:z:0 DstT=float; row = Mul x f:y:0; set = TensorListSetItem l i row:z:0; end;"
      "x = float 2; zero = int32 () : 0; any = int32 () : -1; n = int32 () : 4;"
      "l = TensorListReserve any n element_dtype=float; w = While zero l x cond=@more body=@turn;"
      "y = TensorListStack w:1 any element_dtype=float; sign s x=x > y=y");
  expect_rows("--input 1,5", "1.0,5.0,2.0,10.0,3.0,15.0,0.0,0.0");
  assert_false(inlay_session_describe(start_session(open_model_folder(), NULL))->is_partial);
}

TEST(a_list_grows_and_shrinks) {
  write_model(
      "x = int32 2; any = int32 () : -1; two = int32 () : 2; e = EmptyTensorList any any "
      "element_dtype=int32;"
      "a = TensorListPushBack e x; twice = AddV2 x x;"
      "b = TensorListSetItem a two twice resize_if_index_out_of_bounds=true;"
      "c = TensorListPopBack b any element_dtype=int32; all = TensorListStack c any "
      "element_dtype=int32;"
      "n = TensorListLength b; sign s x=x > all=all last=c:1 n=n;"
      "none = TensorListGetItem e two any element_dtype=int32; sign t > y=none");
  expect_rows("--signature s --input 3,4", "3,4,0,0,6,8,3");
  expect_failure("inlay run m --signature t", 1, "a list that has no elements yet");
}

TEST(a_tensor_array_is_its_flow) {
  write_model(
      "x = int32 3; n = int32 () : 3; at = int32 3 : 2 0 1; one = int32 () : 1; a = TensorArrayV3 "
      "n dtype=int32;"
      "filled = TensorArrayScatterV3 a at x a:1; set = TensorArrayWriteV3 a one n filled;"
      "y = TensorArrayGatherV3 a at set dtype=int32; z = TensorArrayReadV3 a one filled "
      "dtype=int32;"
      "sign s x=x > y=y z=z");
  expect_rows("--input 7,8,9", "7,8,3,9");
}

TEST(an_assertion_counts_inside_a_branch_whose_result_is_unused) {
  write_model(
      "def fine c > c; end; def stop c > c ^a; a = Assert c; end; x = int32 (); five = int32 () : "
      "5;"
      "ok = Less x five; guard = If ok ok then_branch=@fine else_branch=@stop; y = Neg x ^guard; "
      "sign s x=x > y=y");
  expect_rows("--input 4", "-4");
  expect_failure("inlay run m --input 5", 1, "an assertion in the model fails");
}

TEST(a_mutable_table_lasts_from_run_to_run) {
  write_model(
      "t = MutableHashTableV2 key_dtype=string value_dtype=int32; k = string 2; v = int32 2;"
      "gone = string 1 : 'b'; asked = string 3 : 'a' 'b' 'a~longer~key'; none = int32 () : -1;"
      "put = LookupTableInsertV2 t k v; y = LookupTableFindV2 t asked none ^put;"
      "drop = LookupTableRemoveV2 t gone ^y; n = LookupTableSizeV2 t ^drop; sign s k=k v=v > n=n "
      "y=y");
  write_text("x.json",
             "{\"k\": [[\"b\", \"a\"], [\"a longer key\", \"a longer key\"], [\"a\", \"c\"]],"
             " \"v\": [[1, 2], [3, 4], [5, 6]]}");
  expect_rows("--inputs x.json --series", "1,2,1,-1\n2,2,-1,4\n3,5,-1,4");
}

static void write_price_list(const char *text) {
  write_model(
      "file = string () : 'x'; asset file list; t = HashTableV2 key_dtype=int64 value_dtype=float;"
      "fill = InitializeTableFromTextFileV2 t file key_index=0 value_index=2 delimiter=','; init "
      "fill;"
      "x = int64 4; none = float () : -1; y = LookupTableFindV2 t x none; sign s x=x > y=y");
  write_in_model("assets/list", text, strlen(text));
}

TEST(a_text_file_has_columns_of_numbers) {
  write_price_list("10,a,0.5\r\n9,,1e2\r\n-3,b, 7 ");
  expect_rows("--input 9,10,-3,0", "100.0,0.5,7.0,-1.0");
  write_price_list("10,a,0.5\n9,b\n");
  expect_failure("inlay run m --zeros", 1, "line 2 of its asset has no column 2");
  write_price_list("10,a,0.5x\n");
  expect_failure("inlay run m --zeros", 1, "'0.5x' in its table is not a number");
}

/* The answers are those in the documentation of tf.strings, and in SipHash's paper. */
TEST(strings_hash_as_in_tensorflow) {
  write_model(
      "s = string 3 : 'Hello' 'TensorFlow' '2.x'; fast = StringToHashBucketFast s num_buckets=3;"
      "bytes = string () : "
      "'\\000\\001\\002\\003\\004\\005\\006\\007\\010\\011\\012\\013\\014\\015\\016';"
      "strong = StringToHashBucketStrong bytes num_buckets=4294967296 "
      "key={list{i:506097522914230528~i:1084818905618843912}}; sign s > fast=fast strong=strong");
  expect_rows("", format("0,2,2,%u", 0x49be45e5u));
}

TEST(text_is_cleaned_split_and_padded) {
  write_model(
      "x = string 3 : 'The~Cat,~sat.' '' '~~a-b'; lower = StringLower x;"
      "clean = StaticRegexReplace lower pattern='[,-.]' rewrite=''; space = string () : '';"
      "words = StringSplitV2 clean space; places = Unpack words axis=1 num=2; rows = int64 () : 3;"
      "any = int64 () : -1; pad = string () : '_'; dense = RaggedTensorToTensor any words:1 pad "
      "rows places "
      "row_partition_types={list{s:'FIRST_DIM_SIZE'~s:'VALUE_ROWIDS'}};"
      "n = int32 3 : -42 0 12345; digits = AsString n width=4 fill='0'; both = StringJoin dense "
      "digits separator='/';"
      "sign s > y=both");
  expect_rows("",
              "\"the/-042\",\"cat/0000\",\"sat/12345\",\"_/-042\",\"_/0000\",\"_/12345\",\"ab/"
              "-042\",\"_/0000\",\"_/12345\"");
}

TEST(a_variable_is_updated_by_rows_and_slices) {
  write_model(
      "v = VarHandleOp dtype=int32; first = int32 3,2 : 1 2 3 4 5 6; set = AssignVariableOp v "
      "first; init set;"
      "at = int32 2; ten = int32 () : 10; add = ResourceScatterAdd v at ten; a = int32 2 : 0 1; b "
      "= int32 2 : 2 2;"
      "step = int32 2 : 1 1; part = ResourceStridedSliceAssign v a b step ten ^add;"
      "y = ResourceGather v at dtype=int32 ^part; sign s at=at > y=y");
  write_text("x.json", "{\"at\": [[0, 2], [2, 2]]}");
  expect_rows("--inputs x.json --series", "11,10,15,16\n35,36,35,36");
  expect_failure("inlay run m --input 0,-1", 1, "an index is out of range");
}

TEST(counts_of_a_given_length_have_a_static_shape) {
  write_model(
      "x = int32 5; axis = int32 () : 0; most = Max x axis; three = int32 () : 3; least = Maximum "
      "three most;"
      "n = Minimum three least; w = int32 0 :; y = Bincount x n w; sign s x=x > y=y");
  expect_rows("--input 2,0,2,7,2", "1,0,3");
  assert_false(inlay_session_describe(start_session(open_model_folder(), NULL))->is_partial);
  expect_failure("inlay run m --input 0,0,0,0,-1", 1, "an index is out of range");
}

TEST_MAIN(CASE(a_list_takes_its_shape_from_the_loop_that_fills_it), CASE(a_list_grows_and_shrinks),
          CASE(a_tensor_array_is_its_flow),
          CASE(an_assertion_counts_inside_a_branch_whose_result_is_unused),
          CASE(a_mutable_table_lasts_from_run_to_run), CASE(a_text_file_has_columns_of_numbers),
          CASE(strings_hash_as_in_tensorflow), CASE(text_is_cleaned_split_and_padded),
          CASE(a_variable_is_updated_by_rows_and_slices),
          CASE(counts_of_a_given_length_have_a_static_shape))

/* Which ops may run without the host's leave. No list of dangerous ones could be complete, and
 * TensorFlow does not mark them all: ReadFile is stateless. But to name a file, a host or some
 * code, an op needs a string, or a variant or a resource that holds one. So an op is suspect if it
 * takes any of those, keeps state or gives no result, and then runs only if it is listed as
 * harmless. */
#include <string.h>

#include "delegates/tensorflow/delegate.h"

static const char harmless_ops[] =
    "AsString DecodeBase64 EncodeBase64 Fingerprint ReduceJoin RegexFullMatch RegexReplace "
    "SdcaFprint StaticRegexFullMatch StaticRegexReplace StringFormat StringJoin StringLength "
    "StringLower StringNGrams StringSplit StringSplitV2 StringStrip StringToHashBucket "
    "StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper Substr "
    "UnicodeDecode UnicodeDecodeWithOffsets UnicodeTranscode UnsortedSegmentJoin SparseCrossV2 "
    "RaggedCross "

    "DecodeAndCropJpeg DecodeBmp DecodeCSV DecodeCompressed DecodeGif DecodeImage "
    "DecodeJSONExample DecodeJpeg DecodeJxl DecodePaddedRaw DecodePng DecodeRaw DecodeWav "
    "DecodeWebP DeserializeManySparse EncodeJpeg ExtractJpegShape ParseExample ParseExampleV2 "
    "ParseSequenceExample ParseSequenceExampleV2 ParseSingleExample ParseSingleSequenceExample "
    "ParseTensor "

    "TensorListConcat TensorListConcatLists TensorListConcatV2 TensorListElementShape "
    "TensorListGather TensorListGetItem TensorListLength TensorListPopBack TensorListPushBack "
    "TensorListPushBackBatch TensorListResize TensorListScatterIntoExistingList TensorListSetItem "
    "TensorListStack TensorMapErase TensorMapHasKey TensorMapInsert TensorMapLookup TensorMapSize "
    "TensorMapStackKeys OptionalGetValue OptionalHasValue RaggedTensorFromVariant "
    "RaggedTensorToVariantGradient "

    "CSRSparseMatrixComponents CSRSparseMatrixToDense CSRSparseMatrixToSparseTensor "
    "SparseMatrixAdd SparseMatrixMatMul SparseMatrixMul SparseMatrixNNZ SparseMatrixOrderingAMD "
    "SparseMatrixSoftmax SparseMatrixSoftmaxGrad SparseMatrixSparseCholesky "
    "SparseMatrixSparseMatMul SparseMatrixTranspose "

    "AllCandidateSampler LogUniformCandidateSampler UniformCandidateSampler Multinomial "
    "NonDeterministicInts ParameterizedTruncatedNormal RandomCrop RandomGamma RandomPoisson "
    "RandomPoissonV2 RandomShuffle RandomStandardNormal RandomUniform RandomUniformInt "
    "SampleDistortedBoundingBox SampleDistortedBoundingBoxV2 StatelessRandomGetAlg TruncatedNormal "

    "Assert CheckNumerics CheckNumericsV2 DeepCopy Empty GuaranteeConst NoOp PreventGradient "
    "Timestamp UniformQuantizedConvolution UniformQuantizedConvolutionHybrid";

/* Strings that only choose a way of computing, though TensorFlow lists no values for them. */
static const char harmless_attributes[] =
    "bad_indices_policy data_format dst_format equation fill_mode interpolation kernel_type noise "
    "row_partition_types set_operation src_format";

static bool lists(const char *list, const char *word) {
  while (*(list += strspn(list, ", "))) {
    size_t length = strcspn(list, ", ");
    if (length == strlen(word) && memcmp(list, word, length) == 0) return true;
    list += length;
  }
  return false;
}

/* An op whose input may be of any type treats strings as mere elements. */
static bool is_suspect(const tf_definition *definition) {
  const InlayTf__Op *op = definition->op;
  bool suspect = definition->is_stateful || !op->n_output_arg || op->name[0] == '_';
  for (size_t i = 0; i < op->n_input_arg; i++) {
    inlay_type type = inlay_tf_type_of_code((int)op->input_arg[i]->type);
    suspect |= type == INLAY_STRING || inlay_is_opaque(type);
  }
  for (size_t i = 0; i < op->n_attr; i++)
    suspect |= strstr(op->attr[i]->type, "string") && !op->attr[i]->allowed_values.len &&
               !lists(harmless_attributes, op->attr[i]->name);
  return suspect;
}

bool inlay_tf_permits(const inlay_tensorflow *tf, const tf_definition *definition) {
  const char *name = definition->op->name;
  return !is_suspect(definition) || lists(harmless_ops, name) || lists(tf->allowed_ops, name) ||
         lists(tf->allowed_ops, "all");
}

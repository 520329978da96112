/* Lists of ints and floats that carry their length. */
#include "internal.h"

size_t TfLiteIntArrayGetSizeInBytes(int size) {
  return sizeof(TfLiteIntArray) + size * sizeof(int);
}

TfLiteIntArray *TfLiteIntArrayCreate(int size) {
  TfLiteIntArray *array = size < 0 ? NULL : malloc(TfLiteIntArrayGetSizeInBytes(size));
  if (array) array->size = size;
  return array;
}

TfLiteIntArray *TfLiteIntArrayCopy(const TfLiteIntArray *array) {
  TfLiteIntArray *copy = array ? TfLiteIntArrayCreate(array->size) : NULL;
  return copy ? memcpy(copy, array, TfLiteIntArrayGetSizeInBytes(array->size)) : NULL;
}

void TfLiteIntArrayFree(TfLiteIntArray *array) { free(array); }

int TfLiteIntArrayEqualsArray(const TfLiteIntArray *array, int size, const int *data) {
  if (!array) return size == 0;
  return array->size == size && (!size || memcmp(array->data, data, size * sizeof *data) == 0);
}

int TfLiteIntArrayEqual(const TfLiteIntArray *a, const TfLiteIntArray *b) {
  return a && b ? TfLiteIntArrayEqualsArray(a, b->size, b->data) : a == b;
}

int TfLiteFloatArrayGetSizeInBytes(int size) {
  return (int)(sizeof(TfLiteFloatArray) + size * sizeof(float));
}

TfLiteFloatArray *TfLiteFloatArrayCreate(int size) {
  TfLiteFloatArray *array = size < 0 ? NULL : malloc(sizeof *array + size * sizeof(float));
  if (array) array->size = size;
  return array;
}

TfLiteFloatArray *TfLiteFloatArrayCopy(const TfLiteFloatArray *array) {
  TfLiteFloatArray *copy = array ? TfLiteFloatArrayCreate(array->size) : NULL;
  if (copy) memcpy(copy->data, array->data, array->size * sizeof(float));
  return copy;
}

void TfLiteFloatArrayFree(TfLiteFloatArray *array) { free(array); }

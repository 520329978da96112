/* Single elements: conversion between types, and to and from text. */
#include "arrays/number.h"

#include <math.h>
#include <string.h>

#include "shell.h"

TEST(text_is_stored_and_printed) {
  static const struct {
    inlay_type type;
    const char *text, *printed;
  } rows[] = {
      {INLAY_FLOAT32, "0.1", "0.1"},
      {INLAY_FLOAT32, " +3 ", "3.0"},
      {INLAY_FLOAT32, "-0", "-0.0"},
      {INLAY_FLOAT32, "16777217", "16777216.0"},
      {INLAY_FLOAT32, "3.4028235e38", "3.4028235e+38"},
      {INLAY_FLOAT32, "1e-60", "0.0"},
      {INLAY_FLOAT32, "nan", "NaN"},
      {INLAY_FLOAT32, "-inf", "-Infinity"},
      {INLAY_FLOAT64, "0.30000000000000004", "0.30000000000000004"},
      {INLAY_FLOAT16, "0.1", "0.1"},
      {INLAY_FLOAT16, "65519", "65500.0"},
      {INLAY_FLOAT16, "2049", "2048.0"},
      {INLAY_FLOAT16, "2051", "2052.0"},
      {INLAY_BFLOAT16, "3.14159", "3.14"},
      {INLAY_INT8, "-128", "-128"},
      {INLAY_INT16, "1.2e3", "1200"},
      {INLAY_INT32, "-0.0", "0"},
      {INLAY_INT64, "-9223372036854775808", "-9223372036854775808"},
      {INLAY_INT64, "9007199254740993.0", "9007199254740993"},
      {INLAY_UINT64, "18446744073709551615", "18446744073709551615"},
      {INLAY_UINT8, "TRUE", "1"},
      {INLAY_BOOL, "1", "true"},
      {INLAY_BOOL, "False", "false"},
      {INLAY_COMPLEX64, "1e-3-2j", "0.001-2.0j"},
      {INLAY_COMPLEX64, "2j", "0.0+2.0j"},
      {INLAY_COMPLEX128, "NaN+Infinityj", "NaN+Infinityj"},
  };
  for (int i = 0; i < COUNT(rows); i++) {
    number value;
    char stored[16];
    EXPECT(number_parse(rows[i].text, &value), "%s does not parse", rows[i].text);
    assert_null(number_store(rows[i].type, stored, 0, value));
    assert_string_equal(number_format(rows[i].type, number_load(rows[i].type, stored, 0)).text,
                        rows[i].printed);
  }
}

TEST(values_that_do_not_fit) {
  static const struct {
    inlay_type type;
    const char *text, *reason;
  } rows[] = {
      {INLAY_INT32, "1.5", "not a whole number"},
      {INLAY_INT32, "NaN", "not a whole number"},
      {INLAY_INT32, "inf", "outside the range"},
      {INLAY_INT8, "128", "-128 to 127"},
      {INLAY_UINT8, "-1", "0 to 255"},
      {INLAY_INT64, "-9223372036854775809", "outside the range"},
      {INLAY_UINT64, "18446744073709551616", "outside the range"},
      {INLAY_BOOL, "2", "0 to 1"},
      {INLAY_FLOAT16, "65520", "too large"},
      {INLAY_FLOAT32, "1e39", "too large"},
      {INLAY_FLOAT32, "1+1j", "complex"},
  };
  for (int i = 0; i < COUNT(rows); i++) {
    number value;
    char stored[16];
    assert_true(number_parse(rows[i].text, &value));
    const char *problem = number_store(rows[i].type, stored, 0, value);
    EXPECT(problem, "%s was stored", rows[i].text);
    expect_contains(problem, rows[i].reason);
  }
}

TEST(text_that_is_no_number) {
  static const char *const texts[] = {"", " ", "-", "1,5", "1 2", "2-", "1+2", "j", "n/a", "1e999"};
  for (int i = 0; i < COUNT(texts); i++) {
    number value;
    EXPECT(!number_parse(texts[i], &value), "\"%s\" parses", texts[i]);
  }
}

static void expect_round_trip(inlay_type type, const void *bits) {
  number value = number_load(type, bits, 0), again;
  if (isnan(value.real)) return;
  number_text text = number_format(type, value);
  char stored[8];
  EXPECT(number_parse(text.text, &again) && !number_store(type, stored, 0, again) &&
             memcmp(stored, bits, inlay_type_size(type)) == 0,
         "%s %s does not come back", inlay_type_name(type), text.text);
}

TEST(floats_survive_printing) {
  for (uint32_t i = 0; i < 1 << 16; i++) {
    uint16_t half = (uint16_t)i;
    uint64_t spread = i * 0x9e3779b97f4a7c15U;
    uint32_t single = (uint32_t)(spread >> 32);
    expect_round_trip(INLAY_FLOAT16, &half);
    expect_round_trip(INLAY_BFLOAT16, &half);
    expect_round_trip(INLAY_FLOAT32, &single);
    expect_round_trip(INLAY_FLOAT64, &spread);
  }
}

TEST(halves_have_their_standard_bits) {
  const uint16_t bits[] = {0x3c00, 0x0001, 0xfbff, 0x3f80};
  assert_true(number_load(INLAY_FLOAT16, bits, 0).real == 1);
  assert_true(number_load(INLAY_FLOAT16, bits, 1).real == 0x1p-24);
  assert_true(number_load(INLAY_FLOAT16, bits, 2).real == -65504);
  assert_true(number_load(INLAY_BFLOAT16, bits, 3).real == 1);
}

TEST_MAIN(CASE(text_is_stored_and_printed), CASE(values_that_do_not_fit),
          CASE(text_that_is_no_number), CASE(floats_survive_printing),
          CASE(halves_have_their_standard_bits))

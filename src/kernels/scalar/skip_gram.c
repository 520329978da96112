/* The n-grams of a sentence's words, with skips. */
#include "kernels/text.h"

typedef struct {
  const char *text;
  int32_t *starts, *ends;
  int32_t count;
} word_list;

KERNEL_INLINE int is_word_break(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/* As in TFLite, a lone space at the very start joins the first word, which is then dropped unless
 * it ends the sentence. */
KERNEL_INLINE void split_words(word_list *words, int32_t length) {
  for (int32_t start = 0, end = 1; end <= length; end++) {
    if (end < length && !is_word_break(words->text[end])) continue;
    if (end > start && (end == length || !is_word_break(words->text[start]))) {
      words->starts[words->count] = start;
      words->ends[words->count++] = end;
    }
    start = end + 1;
  }
}

KERNEL_INLINE void join_words(const word_list *words, const int32_t *chosen, int32_t count,
                              char *cell, ptrdiff_t width) {
  char *const text = cell + TEXT_HEADER, *end = text;
  for (int32_t i = 0; i < count; i++) {
    const size_t length = (size_t)(words->ends[chosen[i]] - words->starts[chosen[i]]);
    if (i) *end++ = ' ';
    memcpy(end, words->text + words->starts[chosen[i]], length);
    end += length;
  }
  text_finish(cell, width, end - text);
}

/* A walk in depth, which gives each sequence after those that extend it. */
KERNEL_INLINE int skip_gram_kernel(const skip_gram_params *p, void *const *buffers, void *scratch,
                                   ptrdiff_t begin, ptrdiff_t end) {
  (void)begin, (void)end;
  const char *sentence = (const char *)buffers[0];
  int32_t *chosen = (int32_t *)scratch;
  word_list words = {sentence + TEXT_HEADER, chosen + skip_gram_words(p),
                     chosen + 2 * skip_gram_words(p), 0};
  split_words(&words, (int32_t)text_length(sentence, p->width));
  int32_t given = 0, depth = 0, next = 0;
  while (p->size > 0 && p->size <= words.count && given < p->limit) {
    const int32_t needed = p->shorter_too ? 1 : p->size - depth;
    if (depth < p->size && next + needed <= words.count &&
        (!depth || next - chosen[depth - 1] - 1 <= p->most_skipped)) {
      chosen[depth++] = next++;
      continue;
    }
    if (!depth) break;
    if (p->shorter_too || depth == p->size) {
      if (!p->counts)
        join_words(&words, chosen, depth, (char *)buffers[1] + (ptrdiff_t)given * p->width,
                   p->width);
      given++;
    }
    next = chosen[--depth] + 1;
  }
  if (p->counts) *(int32_t *)buffers[1] = given;
  return FAULT_NONE;
}

EXPORT_KERNEL(skip_gram, skip_gram_params);

static int next_batch(float *images, int32_t *classes) { return 0; }

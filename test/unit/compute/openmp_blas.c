// Takes its number of threads as OpenBLAS's OpenMP build does, from a setting that each thread has
// for itself. A product gives that number in its first element.
static _Thread_local int threads = 8;

int omp_get_max_threads(void) {
  return threads;
}

void omp_set_num_threads(int count) {
  threads = count;
}

int openblas_get_parallel(void) {
  return 2;
}

void openblas_set_num_threads(int count) {
  threads = count;
}

void cblas_sgemm(int order, int a_is, int b_is, int m, int n, int k, float alpha, const float *a,
                 int lda, const float *b, int ldb, float beta, float *c, int ldc) {
  (void)order, (void)a_is, (void)b_is, (void)m, (void)n, (void)k, (void)alpha, (void)a, (void)lda;
  (void)b, (void)ldb, (void)beta, (void)ldc;
  *c = (float)threads;
}

void cblas_dgemm(void) {}
void cblas_sgemv(void) {}

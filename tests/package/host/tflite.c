/* Runs a model through TensorFlow Lite's C API, whose headers this program does without. */
#include <stddef.h>

typedef struct TfLiteModel TfLiteModel;
typedef struct TfLiteInterpreter TfLiteInterpreter;
TfLiteModel *TfLiteModelCreateFromFile(const char *path);
TfLiteInterpreter *TfLiteInterpreterCreate(const TfLiteModel *model, const void *options);
int TfLiteInterpreterAllocateTensors(TfLiteInterpreter *interpreter);
int TfLiteInterpreterInvoke(TfLiteInterpreter *interpreter);

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  TfLiteInterpreter *interpreter =
      TfLiteInterpreterCreate(TfLiteModelCreateFromFile(argv[1]), NULL);
  return !interpreter || TfLiteInterpreterAllocateTensors(interpreter) ||
         TfLiteInterpreterInvoke(interpreter);
}

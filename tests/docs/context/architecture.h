#include "formats/tflite/rows.h"
#include "ops/map.h"

typedef struct PARAMS PARAMS;

// Every op that inlay has is always available, so a resolver holds nothing.
#ifndef INLAY_TFLITE_OP_RESOLVER_H
#define INLAY_TFLITE_OP_RESOLVER_H

namespace tflite {

class OpResolver {};

} // namespace tflite

#endif

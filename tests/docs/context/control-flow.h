static int input;
static const char *text = "";

// The process in which kernels run, so that a crash or an endless loop costs one run.
extern "C" int wb_serve();

int main() { return wb_serve(); }

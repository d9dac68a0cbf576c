#include <anomlet/cli.hpp>

int main(int argc, char** argv) { return anomlet::cli::run_video_model(argc, argv); }

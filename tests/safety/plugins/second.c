#include "tests/safety/plugins/plugin.h"

PLUGIN(landmark_in_second_plugin, 1024)

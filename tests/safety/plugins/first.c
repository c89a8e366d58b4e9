#include "tests/safety/plugins/plugin.h"

PLUGIN(landmark_in_first_plugin, 256)

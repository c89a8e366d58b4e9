/*
 * alloc/node/marking.h: has V8 make a full collection in short steps, between the app's own work.
 *
 * V8 ends its marking in one pause as soon as the heap's own thread finds nothing left to mark. If
 * a helper thread is just then holding a large table, that pause does all the rest, and takes a
 * millisecond for each MiB. So the helpers are kept waiting, and the one thread marks everything.
 * agent.cjs deals with the other way in which work can hide from it.
 */
#pragma once
#include "alloc/node/engine.h"

/*
 * From a callback of the event loop, and not while V8 is marking. One heap in the process at a
 * time: false if it is another's turn.
 */
bool hw_marking_begin(struct v8_isolate *isolate);
bool hw_marking_is_for(const struct v8_isolate *isolate);
/* At the pause of each full collection, and when the heap ends. */
void hw_marking_end(struct v8_isolate *isolate);

// Strips of an image, each under the mmap threshold, are stitched and dropped. The preview that is
// made last lies above them all, so the heap cannot shrink.
#include <vector>

#include "set.h"

namespace
{

using pixels = std::vector<unsigned char>;

OWN_FRAME void decode_strip(std::vector<pixels> &strips, size_t bytes)
{
	strips.emplace_back(bytes, 0x80);
}

OWN_FRAME void keep_preview(const pixels &strip, pixels &preview)
{
	preview.assign(strip.begin(), strip.end());
}

} // namespace

void play_stitched_panorama()
{
	// It is never destroyed, so the heap is held up until the process has ended.
	static pixels &preview = *new pixels;
	const size_t strip_bytes = draw_count(48, 110) * KIB;
	const size_t count = draw_mib(110, 220) / strip_bytes;
	const double begins_at = draw_real(0.12, 0.2), ends_at = draw_real(0.3, 0.45);
	std::vector<pixels> strips;

	relay_open(9);
	strips.reserve(count);
	while (strips.size() < count) {
		relay_tick();
		while (strips.size() < run_ramp(count, begins_at, ends_at))
			decode_strip(strips, strip_bytes);
	}
	keep_preview(strips.front(), preview);
	strips.clear();
	while (relay_tick())
		;
}

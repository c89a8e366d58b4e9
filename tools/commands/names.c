#include <stdlib.h>
#include <sys/stat.h>

#include "tools/commands/report/output.h"
#include "tools/symbols/keep.h"
#include "tools/views/text.h"

struct request {
	struct hw_query query;
	const char *output;
	bool quiet;
};

static void parse(struct request *request, const struct hw_command *command, int argc, char **argv)
{
	enum {
		DEBUG_DIRECTORY = 256,
		VERSION_OPTION
	};
	static const struct option options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "debug-dir", required_argument, NULL, DEBUG_DIRECTORY },
		{ "quiet", no_argument, NULL, 'q' },
		{ "version", no_argument, NULL, VERSION_OPTION },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct hw_query *query = &request->query;

	for (int option; (option = getopt_long(argc, argv, ":o:qh", options, NULL)) != -1;) {
		if (option == 'o')
			request->output = optarg;
		else if (option == DEBUG_DIRECTORY)
			hw_query_add_debug_directory(query, optarg ?: "");
		else if (option == 'q')
			request->quiet = true;
		else if (option == VERSION_OPTION)
			hw_print_version();
		else if (option == 'h')
			hw_print_help(command, "");
		else
			hw_die_of_option(command, option, argv);
	}
	if (optind == argc)
		hw_die("names needs a recording: heapwhy names FILE...");
	query->path = argv[optind];
	query->paths = argv + optind;
	query->path_count = (size_t)(argc - optind);
	if (request->output && query->path_count > 1)
		hw_die("-o copies one recording, but names was also given \"%s\"", query->paths[1]);
}

static void tell(const struct request *request, const char *path, const struct hw_kept *kept)
{
	struct hw_page page = hw_page_on(stdout);

	if (request->quiet || strcmp(path, "-") == 0)
		return;
	if (kept->added_frames > 0)
		hw_print(&page, HW_PLAIN, "%s: kept the names of %zu frame%s", path,
			 kept->added_frames, kept->added_frames == 1 ? "" : "s");
	else
		hw_print(&page, HW_PLAIN, "%s: no names to add", path);
	if (kept->missing_frames > 0)
		hw_print(&page, HW_PLAIN, "; %zu left without, for want of the binary",
			 kept->missing_frames);
	hw_print_newline(&page);
}

static void copy_with_names(const struct request *request)
{
	static struct hw_recording_file file;
	struct hw_kept kept = { .added_frames = 0 };
	char *bytes;
	size_t count;

	hw_output_check(request->output, &request->query);
	if (!hw_recording_file_read(&file, request->query.path))
		hw_die("cannot read %s: %s", request->query.path, file.problem);

	FILE *out = hw_need(open_memstream(&bytes, &count));
	fwrite(file.recording.bytes, 1, file.recording.whole_bytes, out);
	hw_keep_encode(&kept, &file.recording, request->query.debug_directories, out);
	if (ferror(out) || fclose(out) != 0)
		hw_die("out of memory");
	if (count > HW_MAX_FILE_BYTES)
		hw_die("with its names, %s is larger than a recording can be, 1 GiB",
		       request->query.path);
	/* A recording is private to its owner. */
	umask(0077);
	hw_output_write(request->output, bytes, count);
	free(bytes);
	tell(request, request->output, &kept);
}

static int run(const struct hw_command *command, int argc, char **argv)
{
	static struct request request;
	int status = 0;

	parse(&request, command, argc, argv);
	if (request.output) {
		copy_with_names(&request);
		return hw_finish_output(0);
	}
	for (size_t i = 0; i < request.query.path_count; i++) {
		const char *path = request.query.paths[i];
		struct hw_kept kept = { .problem = "standard input needs -o" };

		if (strcmp(path, "-") != 0 &&
		    hw_keep_names(&kept, path, request.query.debug_directories,
				  HW_MAX_FILE_BYTES)) {
			tell(&request, path, &kept);
			continue;
		}
		hw_warn("cannot keep names in %s: %s", path, kept.problem);
		status = HW_EXIT_USAGE;
	}
	return hw_finish_output(status);
}

const struct hw_command hw_names_command = {
	.name = "names",
	.summary = "Keep the names in a recording, so that it is read without the binaries",
	.usage = "[OPTION...] FILE...",
	.options =
		"  -o, --output FILE    write a copy, and leave the recording alone; it may be "
		"growing\n"
		"      --debug-dir DIR  look there for programs, libraries and their debug files\n"
		"  -q, --quiet          print only warnings and errors\n",
	.run = run,
};

/* Opens the test's runtime from a string of YAML. */
#ifndef TESTS_OPS_SETTINGS_OPENING_H
#define TESTS_OPS_SETTINGS_OPENING_H

#include "../http/client.h"

#include <sys/mman.h>

static char path[64];

static int open_path(rondo_runtime **rt, const rondo_options *options)
{
    return rondo_open_config(rt, path, options);
}

#define open_yaml(yaml, ...) open_yaml_with(yaml, (rondo_options){.test_clock = true, __VA_ARGS__})
static int open_yaml_with(const char *yaml, rondo_options options)
{
    int file = memfd_create("application.yml", MFD_CLOEXEC);
    assert_int_equal(write(file, yaml, strlen(yaml)), strlen(yaml));
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    int error = open_runtime_by(open_path, options);
    close(file);
    return error;
}

#define schedule(job, ...)                                                                         \
    rondo_schedule(runtime(), job, &(rondo_job_options){.fn = do_nothing, __VA_ARGS__})

static uint64_t runs_in(rondo_job *job, int64_t duration)
{
    rondo_job_status status;
    assert_ok(rondo_test_clock_advance(runtime(), duration));
    assert_ok(rondo_job_get_status(job, &status));
    return status.completed;
}

#endif

/* CPU lists, and the cgroup quota as read from a made-up file system. */
#include "support/test.h"

#include "base/cpus.h"

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>

TEST(a_cpu_list_is_read_as_taskset_writes_it)
{
    struct rondo__cpus cpus;
    assert_true(rondo__cpus_parse(&cpus, "0-2, 8,1 ,8191"));
    for (size_t cpu = 0; cpu < 8192; cpu++)
        assert_int_equal(CPU_ISSET_S(cpu, sizeof cpus.set, cpus.set),
                         cpu <= 2 || cpu == 8 || cpu == 8191);
}

TEST(anything_else_is_not_a_cpu_list)
{
    static const char *const lists[] = {"",    ",",   "1,",   "-1",
                                        "1-",  "3-1", "1 2",  "1-2-3",
                                        "0x1", "+1",  "8192", "0-99999999999999999999"};
    struct rondo__cpus cpus;
    for (int i = 0; i < COUNT(lists); i++)
        if (rondo__cpus_parse(&cpus, lists[i]))
            fail_msg("\"%s\" was accepted", lists[i]);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_tree(void *root)
{
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static const char *new_root(void)
{
    char *root = test_memory(PATH_MAX);
    snprintf(root, PATH_MAX, "%s/rondo-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
    assert_non_null(mkdtemp(root));
    before_closing(remove_tree, root);
    return root;
}

static void put(const char *root, const char *file, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, file);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *stream = fopen(path, "we");
    assert_non_null(stream);
    fputs(text, stream);
    fclose(stream);
}

static int usable_of_16(const char *root)
{
    struct rondo__cpus cpus;
    rondo__cpus_parse(&cpus, "0-15");
    return rondo__cpus_usable(&cpus, root);
}

TEST(without_cgroups_the_affinity_decides)
{
    const char *root = new_root();
    assert_int_equal(usable_of_16(root), 16);
    assert_int_equal(rondo__cpus_usable(&(struct rondo__cpus){0}, root), 1);
    put(root, "proc/self/cgroup", "nonsense\n\n:\n");
    assert_int_equal(usable_of_16(root), 16);
}

TEST(a_quota_is_rounded_up_and_never_raises_the_count)
{
    static const struct {
        const char *text;
        int cpus;
    } quotas[] = {
        {"200000 100000\n", 2},
        {"200001 100000\n", 3},
        {"1000 100000\n", 1},
        {"200000 50000", 4},
        {"max 100000\n", 16},
        {"9900000 100000\n", 16},
        {"100000 0\n", 16},
        {"100000\n", 16},
        {"", 16},
        {"9223372036854775807 1\n", 16},
    };
    const char *root = new_root();
    put(root, "proc/self/cgroup", "0::/service\n");
    for (int i = 0; i < COUNT(quotas); i++) {
        put(root, "sys/fs/cgroup/service/cpu.max", quotas[i].text);
        assert_int_equal(usable_of_16(root), quotas[i].cpus);
    }
}

TEST(the_tightest_quota_among_the_ancestors_holds)
{
    const char *root = new_root();
    put(root, "proc/self/cgroup", "0::/a/b:c/d\n");
    put(root, "sys/fs/cgroup/a/b:c/d/cpu.max", "800000 100000\n");
    put(root, "sys/fs/cgroup/a/b:c/cpu.max", "300000 100000\n");
    put(root, "sys/fs/cgroup/a/cpu.max", "500000 100000\n");
    assert_int_equal(usable_of_16(root), 3);
}

TEST(a_container_finds_its_quota_at_the_top_under_version_1)
{
    const char *root = new_root();
    put(root, "proc/self/cgroup", "5:cpuset:/other\n4:cpuacct,cpu:/docker/1f\n0::/\n");
    put(root, "sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "100000\n");
    put(root, "sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(usable_of_16(root), 16);
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "450000\n");
    assert_int_equal(usable_of_16(root), 5);
}

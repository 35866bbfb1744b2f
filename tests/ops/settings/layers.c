/* Profiles, the environment and placeholders. */
#include "reading.h"

#define NICE "rondo.pools.a.nice: "
#define CORE "spring.task.execution.pool.core-size: "
#define ON "\n---\nspring.config.activate.on-profile: "

TEST(the_environment_beats_the_file_in_either_spelling)
{
    assert_gives("default.core-size: 5", CORE "${NO}", "SPRING_TASK_EXECUTION_POOL_CORESIZE=5");
    assert_contains(report(CORE "1", "SPRING_TASK_EXECUTION_POOL_CORE_SIZE=6"),
                    "core-size: 6  # the environment: SPRING_TASK_EXECUTION_POOL_CORE_SIZE\n");
    assert_error("the environment: MANAGEMENT_SERVER_PORT: \"x\"", "", "MANAGEMENT_SERVER_PORT=x");
    assert_string_equal(report("", "RONDO_PORT=tcp://x", "RONDO_BACKEND=", "ODD"), report(""));
}

TEST(a_variable_finds_its_pool_or_job)
{
    assert_gives("bulkMail.nice: 2", "rondo.pools.bulkMail.nice: 1",
                 "RONDO_POOLS_BULK_MAIL_NICE=2");
    assert_gives("new-one.max-size: 3", "", "RONDO_POOLS_NEW_ONE_MAXSIZE=3");
    assert_gives("jobs.j.retry.jitter: 1", "", "RONDO_JOBS_J_RETRY_JITTER=1");
}

TEST(placeholders_read_the_environment_then_the_file_then_their_default)
{
    assert_gives("nice: 1", NICE "${app.my-level:3}\napp: {myLevel: 2}", "APP_MY_LEVEL=1");
    assert_gives("nice: 2", NICE "${app.my-level:3}\napp: {myLevel: 2}");
    assert_gives("nice: 13", NICE "1${A:${B:3}}");
    assert_gives("nice: 4", NICE "${level.${E}}\nlevel.x: 4", "E=x");
    assert_gives("nice: 5", NICE "${ab}", "AB=6", "ab=5", "A_B=7");
    assert_gives("address: \"::1\"", "management.server.address: ${A:::1}");
    assert_gives("prefix: \"\\\\${a}$\"", "rondo.pools.a.thread-prefix: \\${a}$");
    assert_string_equal(report(CORE "${A:}"), report(""));
}

TEST(a_placeholder_sees_the_active_profile)
{
    const char *yaml = NICE "${n}\nn: 1" ON "prod\nn: 2" ON "dev\nn: 3";
    assert_gives("nice: 1", yaml);
    assert_gives("nice: 2", yaml, "SPRING_PROFILES_ACTIVE=prod");
}

static bool holds(const char *expression, char *active)
{
    const char *text = report(repeated(NICE "1" ON "'", expression, 1, "'\n" NICE "2"), active);
    assert_contains(text, "a.nice: ");
    return strstr(text, NICE "2") != NULL;
}

TEST(profile_expressions_follow_spring)
{
    char *two = "SPRING_PROFILES_ACTIVE=prod, eu";
    assert_true(holds("prod", two) && holds("dev,eu", two) && holds("!dev", two));
    assert_true(holds("prod & (us | eu)", two) && holds("!(prod & us)", two));
    assert_false(holds("dev", two) || holds("pro", two) || holds("!eu", two));
    assert_false(holds("prod & us", two) || holds("default", two));
    assert_true(holds("default", "A=1"));
    assert_error(":3: spring.config.activate.on-profile: this is not", ON "a & b | c");
    assert_error("not a profile expression", ON "(a");
    assert_error("put the value in quotes", ON "!dev\n" NICE "1");
}

TEST(the_file_can_activate_profiles)
{
#define PROD ON "[test, prod]\n" NICE "2"
    assert_gives("nice: 2", "spring.profiles.active: ${P:prod}" PROD);
    assert_gives("nice: 2", "spring.profiles.default: prod" PROD);
    assert_gives("nice: 2", "spring.profiles: {active: a, include: [prod]}" PROD);
    assert_gives("nice: 2", "spring.profiles: {active: a, group: {a: [b], b: 'a,prod'}}" PROD);
    assert_gives("nice: 1", NICE "1\nspring.profiles.active: prod" PROD,
                 "SPRING_PROFILES_ACTIVE=a");
    assert_gives("nice: 1", NICE "1\n---\nspring.profiles: old\n" NICE "2");
}

TEST(a_document_may_be_for_a_platform)
{
    const char *yaml =
        NICE "1\n---\nspring.config.activate.on-cloud-platform: kubernetes\n" NICE "2";
    assert_gives("nice: 1", yaml);
    assert_gives("nice: 2", yaml, "KUBERNETES_SERVICE_HOST=a");
}

TEST(a_later_trigger_replaces_an_earlier_one_and_its_zone)
{
    const char *text = report(sample(SAMPLE), "SPRING_PROFILES_ACTIVE=prod");
    assert_contains(text, "report.fixed-rate: 5m");
    assert_int_equal(count_in(text, "report.cron") + count_in(text, "report.zone"), 0);
}

TEST(the_shutdown_gets_the_longer_period_unless_rondo_has_its_own)
{
    const char *yaml = "spring.task:\n  execution.shutdown.await-termination-period: 0\n"
                       "  scheduling.shutdown.await-termination-period: 5s";
    assert_gives("close-timeout: 5s", yaml);
    assert_gives("close-timeout: 1s", yaml, "RONDO_CLOSE_TIMEOUT=1s");
}

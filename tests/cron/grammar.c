/* What the parser takes, and what it says about the rest. */
#include "support.h"

static void assert_same(const char *expression, const char *plain)
{
    struct rondo__cron crons[] = {cron_of(expression), cron_of(plain)};
    const struct rondo__zone *utc = zone_named("UTC");
    for (int64_t i = 0, time = 0; i < 200 && time != RONDO_FOREVER; i++) {
        int64_t next = rondo__cron_next(&crons[0], utc, time);
        if (next != rondo__cron_next(&crons[1], utc, time))
            fail_msg("\"%s\" differs from \"%s\"", expression, plain);
        time = next;
    }
}

static void assert_refused(const char *expression, const char *words)
{
    struct rondo__cron cron;
    assert_fails(rondo__cron_parse(&cron, expression), -EINVAL, words);
}

TEST(text_is_taken_as_it_is_typed_or_pasted)
{
    assert_same(" \t0\t30  9 * *\t\tMON \r\n", "0 30 9 * * 1");
    assert_same("00 030 09 ? january,Sep-DECEMBER wednesday", "0 30 9 * 1,9-12 3");
    assert_same("0 0 0 l,l-3,lw,15w * *", "0 0 0 L,L-3,LW,15W * *");
    assert_same("0 0 0 * jul fridayl,Sunday#2", "0 0 0 * 7 5L,0#2");
}

TEST(macros_stand_for_their_fields)
{
    assert_same("@yearly", "0 0 0 1 1 *");
    assert_same("@Annually", "0 0 0 1 1 *");
    assert_same("@MONTHLY", "0 0 0 1 * *");
    assert_same(" @weekly\n", "0 0 0 * * SUN");
    assert_same("@daily", "0 0 0 * * *");
    assert_same("@midnight", "0 0 0 * * *");
    assert_same("@hourly", "0 0 * * * *");
}

TEST(sunday_is_0_or_7_by_its_place)
{
    assert_same("0 0 0 * * */2", "0 0 0 * * MON,WED,FRI,SUN");
    assert_same("0 0 0 * * 0/2", "0 0 0 * * SUN,TUE,THU,SAT");
    assert_same("0 0 0 * * SUN/2", "0 0 0 * * SUN");
    assert_same("0 0 0 * * 7-2", "0 0 0 * * 0,1,2");
    assert_same("0 0 0 * * SUN-SUN", "0 0 0 * * 0");
    assert_same("0 0 0 * * 0-7", "0 0 0 * * *");
}

TEST(a_step_may_be_longer_than_its_field)
{
    assert_same("59/2000000000 */60 * * * *", "59 0 * * * *");
}

TEST(a_lone_dash_is_off)
{
    assert_true(cron_of(" -\n").is_off);
    assert_false(cron_of("@daily").is_off);
    assert_firings("-", "UTC", "2027-01-01T00:00:00Z", "never");
}

TEST(five_fields_get_both_readings)
{
    assert_refused("0 0 2 * *\n", "\"0 0 0 2 * *\" if it is a crontab line, or \"0 0 2 * * *\"");
}

TEST(a_wrapping_range_gets_the_list_to_write)
{
    assert_refused("0 0 22-2 * * *", "write 22-23,0-2");
    assert_refused("0 0 23-0 * * *", "write 23,0");
    assert_refused("0 0 21-4/2 * * *", "write 21,23,1,3");
    assert_refused("0 0 0 * nov-2 *", "write NOV-DEC,JAN-FEB");
    assert_refused("0 0 0 * * FRI-MON", "write FRI-SUN,MON");
    assert_refused("0 0 0 * * FRI-0/2", "write FRI,SUN");
    assert_refused("0 0 0 * * 6-0", "write 6-7");
}

TEST(an_error_names_the_field_and_the_cause)
{
    assert_refused("1,60 0 0 * * *", "second \"60\": 60 is out of range: use 0-59");
    assert_refused("0 */0 0 * * *", "minute \"*/0\": the step");
    assert_refused("0 */99999999999 0 * * *", "the step is too large");
    assert_refused("0 0 1, * * *", "hour \"1,\": a comma");
    assert_refused("0 0 0 L-0 * *", "day of month \"L-0\": L can be followed only");
    assert_refused("0 0 0 L-32 * *", "-1 to -31");
    assert_refused("0 0 0 1-5W * *", "W needs a single day");
    assert_refused("0 0 0 * SEPT *", "month \"SEPT\": SEPT is not a number or a name");
    assert_refused("0 0 0 * ? *", "month \"?\"");
    assert_refused("0 0 0 * * MON#6", "day of week \"MON#6\": # must be followed by 1 to 5");
}

TEST(an_error_in_the_whole_says_what_to_change)
{
    assert_refused(NULL, "NULL");
    assert_refused(" \n", "0 fields");
    assert_refused("0 0 12 * * ? 2030", "Quartz's year");
    assert_refused("@reboot", "@reboot is unknown: use @yearly");
    assert_refused("@daily 5", "remove \"5\"");
    assert_refused("\"0 0 0 * * *\"", "quotation mark");
    assert_refused("0\u00a00 0 * * *", "byte 0xC2 at position 2");
    assert_refused("0 0 0\n* * *", "byte 0x0A at position 6");
}

TEST(the_length_limit_is_exact)
{
    char expression[RONDO__CRON_MAX_LENGTH + 2];
    snprintf(expression, sizeof expression, "%*s", RONDO__CRON_MAX_LENGTH + 1, "@daily");
    assert_refused(expression, "longer than 1024 bytes");
    assert_same(expression + 1, "@daily");
}

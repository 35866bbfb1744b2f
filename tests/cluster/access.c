/* Getting into a store: its tables and their format, rights, passwords and TLS. */
#include "cluster/nodes.h"

#define RACERS 6

/* Each password here starts with this, as do those that the servers are given. */
#define SECRET "hush"
#define ODD_PASSWORD SECRET " @/%:?#&\"é"
#define ODD_PASSWORD_IN_A_URL SECRET "%20%40%2F%25%3A%3F%23%26%22%C3%A9"

static int try_url(const char *url)
{
    rondo_store *store;
    int error = rondo_store_open(runtime(), &store, url);
    error = error ? error : try_lock(store, "a");
    assert_null(strstr(rondo_error(), SECRET));
    assert_int_equal(log_lines_with(SECRET), 0);
    return error;
}

static const char *url_with(const char *credentials)
{
    return text("%.*s://%s%s", (int)strcspn(store_url(), ":"), store_url(), credentials,
                strchr(store_url(), '@') + 1);
}

static const char *replace(const char *whole, const char *old, const char *new)
{
    assert_contains(whole, old);
    const char *place = strstr(whole, old);
    return text("%.*s%s%s", (int)(place - whole), whole, new, place + strlen(old));
}

static const char *format_version(void)
{
    return store_kind() == REDIS ? redis("GET rondo:format")
                                 : sql("SELECT sum(version) FROM rondo_format");
}

struct race {
    rondo_runtime *rt;
    pthread_barrier_t start;
    atomic_int winners;
};

static int open_and_acquire(void *arg)
{
    struct race *race = arg;
    rondo_store *store;
    rondo_lock *lock;
    pthread_barrier_wait(&race->start);
    int error = rondo_store_open(race->rt, &store, store_url());
    error = error ? error : acquire(store, &lock, .name = "a");
    race->winners += !error;
    return error == -EBUSY ? 0 : error;
}

STORE_TEST(nodes_that_race_to_create_the_tables_all_succeed)
{
    struct race *race = test_memory(sizeof *race);
    race->rt = runtime();
    pthread_barrier_init(&race->start, NULL, RACERS);
    struct background *racers[RACERS];
    for (int i = 0; i < RACERS; i++)
        racers[i] = in_background(open_and_acquire, race);
    for (int i = 0; i < RACERS; i++)
        assert_ok(result_of(racers[i]));
    assert_int_equal(race->winners, 1);
    assert_int_equal(log_lines_with("not there yet"), 0);
    assert_string_equal(format_version(), "1");
}

static void run_schema(const char *driver)
{
    size_t size = 1 << 16;
    char *schema = test_memory(size);
    FILE *file = fopen(text(SOURCES "/%s/schema.sql", driver), "re");
    assert_non_null(file);
    size_t length = fread(schema, 1, size, file);
    fclose(file);
    assert_in_range(length, 1, size - 1);
    sql("%s", schema);
}

TEST_ON(POSTGRESQL, tables_made_by_hand_need_only_the_rights_to_their_rows)
{
    sql("CREATE USER clerk PASSWORD '" SECRET "'; GRANT USAGE ON SCHEMA public TO clerk");
    const char *url = url_with("clerk:" SECRET "@");
    assert_fails(try_url(url), -EACCES, "permission denied");
    run_schema("postgres");
    assert_fails(try_url(url), -EACCES, "permission denied");
    sql("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO clerk");
    assert_ok(try_url(url));
    const struct diary *node = share(new_diary(0), .fixed_rate = HOUR);
    eventually(status_of(node).completed == 1);
}

TEST_ON(SQLITE, tables_made_by_hand_are_used)
{
    run_schema("sqlite");
    sql("INSERT INTO rondo_lock (name, fence) VALUES ('a', 1 << 62)");
    assert_int_equal(rondo_lock_fence(hold(open_store(runtime()), .name = "a")),
                     (UINT64_C(1) << 62) + 1);
}

TEST_ON(POSTGRESQL, a_table_that_shedlock_made_is_kept)
{
    sql("CREATE TABLE shedlock (name varchar(64) PRIMARY KEY, lock_until timestamp NOT NULL,"
        " locked_at timestamp NOT NULL, locked_by varchar(255) NOT NULL);"
        "INSERT INTO shedlock VALUES ('a', '2999-01-01', '2020-01-01', 'java')");
    assert_int_equal(try_url(store_url()), -EBUSY);
}

static const char *count_tables_or_keys(void)
{
    return store_kind() == REDIS ? redis("DBSIZE")
           : store_kind() == SQLITE
               ? sql("SELECT count(*) FROM sqlite_master")
               : sql("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'");
}

STORE_TEST(a_later_format_is_refused_untouched)
{
    if (store_kind() == REDIS)
        redis("SET rondo:format 2");
    else
        sql("CREATE TABLE rondo_format (version integer); INSERT INTO rondo_format VALUES (2)");
    assert_fails(try_url(store_url()), -EPROTO, "format");
    assert_string_equal(format_version(), "2");
    assert_string_equal(count_tables_or_keys(), "1");
    if (store_kind() == SQLITE)
        assert_string_equal(sql("PRAGMA journal_mode"), "delete");
}

TEST_ON(SQLITE, the_file_is_created_with_a_write_ahead_log_or_its_path_is_named)
{
    assert_ok(try_url(store_url()));
    assert_string_equal(sql("PRAGMA journal_mode"), "wal");
    assert_true(try_url(text("%s.d/nowhere.db", store_url())) < 0);
    assert_contains(rondo_error(), "nowhere.db");
}

SERVER_TEST(a_password_is_checked_and_never_repeated)
{
    if (store_kind() == REDIS)
        redis("ACL SETUSER odd on >%s allkeys allcommands", ODD_PASSWORD);
    else
        sql("CREATE USER odd SUPERUSER PASSWORD '%s'", ODD_PASSWORD);
    assert_ok(try_url(url_with("odd:" ODD_PASSWORD_IN_A_URL "@")));
    assert_fails(try_url(url_with("odd:" SECRET "@")), -EACCES, "password");
    assert_int_equal(try_url(url_with("stranger:" SECRET "@")), -EACCES);
    assert_int_equal(try_url(url_with("")), -EACCES);
    assert_int_equal(try_url(text("%s%s", store_url(), store_kind() == REDIS ? "/99" : "-not")),
                     -EACCES);
}

TEST_ON(POSTGRESQL, a_host_that_is_down_does_not_hide_why_the_next_refused)
{
    assert_fails(try_url(url_with("stranger:" SECRET "@%2Fno%2Fserver:1,")), -EACCES, "password");
}

SERVER_TEST(a_malformed_url_is_refused_without_its_password)
{
    const char *mistakes[] = {"odd:a@" SECRET "@", "odd:" SECRET "/" SECRET "@", "odd:" SECRET "%@",
                              "odd:" SECRET "%zz@", "odd:" SECRET "%00@"};
    for (int i = 0; i < COUNT(mistakes); i++)
        assert_fails(try_url(url_with(mistakes[i])), -EINVAL, "URL");
    assert_fails(try_url(text("%s?" SECRET "=1", store_url())), -EINVAL, "parameters");
    assert_fails(try_url(text("jdbc:%s", store_url())), -EINVAL, "leave out jdbc:");
    assert_fails(try_url(replace(store_url(), "@", "@[")), -EINVAL, "URL");
}

/* Without its host, the URL's user and password stand where a host and a port would. */
TEST(a_password_in_the_place_of_the_port_is_refused_unsaid)
{
    const char *urls[] = {"postgresql://127.0.0.1:" SECRET "/shop", "redis://127.0.0.1:" SECRET};
    for (int i = 0; i < COUNT(urls); i++)
        assert_int_equal(try_url(urls[i]), -EINVAL);
}

/* Its certificate names only its address, and no authority of the system's has signed it. */
static void check_tls(const char *trust_parameter)
{
    assert_ok(try_url(store_url()));
    assert_true(try_url(replace(store_url(), "127.0.0.1", "localhost")) < 0);
    assert_contains(rondo_error(), "certificate");
    const char *untrusting =
        text("%.*s", (int)(strstr(store_url(), trust_parameter) - store_url()), store_url());
    assert_true(try_url(untrusting) < 0);
    assert_contains(rondo_error(), "certificate");
    tell_server("restart");
    assert_ok(try_lock(rondo_store_find(runtime()), "a"));
}

TEST_ON(POSTGRESQL_TLS, the_server_is_verified)
{
    check_tls("&sslrootcert=");
    assert_string_equal(
        sql("SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)"
            " WHERE application_name = 'rondo'"),
        "t");
}

TEST(the_server_is_verified_on_REDIS_TLS)
{
    if (rondo_store_check_url("rediss://127.0.0.1") < 0) {
        assert_contains(rondo_error(), "hiredis 1.0");
        skip();
    }
    use_store(REDIS_TLS);
    check_tls("?cacert=");
    const char *certificate = strchr(store_url(), '=') + 1;
    const char *key = replace(certificate, "cert.pem", "key.pem");
    assert_ok(try_url(text("%s&cert=%s&key=%s", store_url(), certificate, key)));
    assert_fails(try_url(text("%s&cert=%s.not", store_url(), certificate)), -EACCES, "cert");
    rondo_store *store;
    assert_ok(rondo_store_open_with(
        runtime(), &store, &(rondo_store_options){.url = store_url(), .timeout = RONDO_MS(200)}));
    tell_server("freeze");
    for (int connection = 0; connection < 2; connection++) /* the old, then a new handshake */
        assert_int_equal(try_lock(store, "b"), -ETIMEDOUT);
}

/* Damages good input at random, and feeds it to the fuzzing targets. */
#include "support.h"
#include "targets.h"

struct input {
    int size;
    uint8_t bytes[8192];
};

static void mutate_once(struct random *random, struct input *input, int from)
{
    static const char syntax[] = "0123456789*?,-/#LWMJ.:<>+@ \t\n";
    int at = random_between(random, from < input->size ? from : 0, input->size - 1);
    uint8_t *byte = &input->bytes[at];
    size_t rest = (size_t)(input->size - at);
    switch (random_between(random, 0, 5)) {
    case 0:
        memmove(byte, byte + 1, rest - 1);
        input->size--;
        break;
    case 1:
        memmove(byte + 1, byte, rest);
        input->size++;
        break;
    case 2:
        *byte ^= (uint8_t)(1 << random_between(random, 0, 7));
        break;
    case 3:
        *byte = random_one_in(random, 2) ? 0 : UINT8_MAX;
        break;
    default:
        *byte = (uint8_t)syntax[random_between(random, 0, COUNT(syntax) - 2)];
    }
}

static void feed(int (*target)(const uint8_t *, size_t), struct random *random, const char *seed,
                 size_t size, int rounds)
{
    static struct input input;
    assert_in_range(size, 5, sizeof input.bytes - 4);
    while (rounds-- > 0) {
        input.size = (int)size;
        memcpy(input.bytes, seed, size);
        /* A zone's footer is a small part of its file, and gets more than its share. */
        int from = size > 100 && random_one_in(random, 3) ? input.size - 30 : 0;
        for (int i = random_between(random, 1, 4); i > 0; i--)
            mutate_once(random, &input, from);
        /* A block of the exact size, so that ASan sees a read past its end. */
        uint8_t *copy = malloc((size_t)input.size);
        assert_non_null(copy);
        target(memcpy(copy, input.bytes, (size_t)input.size), (size_t)input.size);
        free(copy);
    }
}

TEST(mutated_expressions_are_refused_or_work)
{
    struct random random = random_stream(0);
    const char *paths[] = {ROWS "next.tsv", ROWS "corners.tsv", ROWS "invalid.tsv"};
    for (int i = 0; i < COUNT(paths); i++)
        for (char *rows = contents_of(paths[i], NULL); rows && *rows; strsep(&rows, "\n"))
            feed(fuzz_expression, &random, rows, strcspn(rows, "\t"), quick_or_slow(30, 600));
}

TEST(mutated_zone_files_are_refused_or_work)
{
    struct random random = random_stream(1);
    const char *paths[] = {
        ZONES "pinned-slim/Asia/Kathmandu",
        ZONES "pinned-slim/America/Santiago",
        ZONES "pinned-slim/Australia/Lord_Howe",
        ZONES "pinned-fat/Africa/Cairo",
    };
    for (int i = 0; i < COUNT(paths); i++) {
        size_t size;
        const char *file = contents_of(paths[i], &size);
        feed(fuzz_tzif, &random, file, size, quick_or_slow(2500, 50000));
    }
}

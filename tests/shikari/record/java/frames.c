/* Java's names and frames, from made-up records and stacks. Real JVMs are in the scripts here. */
#include "shikari/record/java/frames.h"
#include "shikari/record/java/compiled_frame.h"
#include "shikari/record/java/positions.h"
#include "tests/support/unit.h"

enum {
    INTERPRETER = 0x10000,
    CALL_STUB = 0x20000,
    COMPILED = 0x30000,
    ITABLE_STUB = 0x40000,
    NATIVE = 0x90000,
    STACK = 0x700000,

    /* Ids, from which the addresses of the methods and their bytecodes follow. */
    MAIN = 1,
    OUTER,
    INLINED,
    LEAF,

    FRAME_BYTES = 0x30,
    AFTER_PUSH = 8,
    AFTER_CALL = 17,
    AT_POP = 21,
    RAX = 0,
    RBX = 3,
    R13 = 13,
};

#define ADDRESS(id) (0x500000 + 0x1000 * (uint64_t)(id))
#define BYTECODES(id) (ADDRESS(id) + 0x100)
#define SLOT(index) (STACK + 8 * (uint64_t)(index))

static const uint8_t machine_code[] = {
    0x89, 0x84, 0x24, 0x00, 0xc0, 0xfe, 0xff, /* mov [rsp-0x14000], eax */
    0x55,                                     /* push rbp */
    0x48, 0x83, 0xec, 0x20,                   /* sub rsp, 0x20 */
    0xe8, 0x00, 0x00, 0x00, 0x00,             /* call */
    0x48, 0x83, 0xc4, 0x20,                   /* add rsp, 0x20 */
    0x5d,                                     /* pop rbp */
    0x49, 0x3b, 0x67, 0x28,                   /* cmp rsp, [r15+0x28] */
    0x0f, 0x87, 0x00, 0x00, 0x00, 0x00,       /* ja */
    0xc3,                                     /* ret */
};

static struct jvm jvm;
static uint64_t stack[64];
static struct registers registers;

static void send(uint32_t kind, uint64_t time, struct hpci_buffer *body)
{
    jvm_take(&jvm,
             &(struct java_record){kind, (uint32_t)(sizeof(struct java_record) + body->size), time},
             body->data);
    hpci_buffer_free(body);
}

/* Its lines are 10 times its id from bytecode 0, and one more from bytecode 5. */
static void send_method(uint64_t time, uint16_t id, uint64_t address, const char *class,
                        const char *name, const char *signature)
{
    const struct java_line lines[] = {{5, (uint16_t)(10 * id + 1)}, {0, (uint16_t)(10 * id)}};
    const struct java_method method = {id, address, address + 0x100, 20, 2};
    struct hpci_buffer body = {0};

    hpci_buffer_add(&body, &method, sizeof method);
    hpci_buffer_add(&body, lines, sizeof lines);
    hpci_buffer_printf(&body, "%s%cA.java%c%s%c%s%c", class, 0, 0, name, 0, signature, 0);
    send(JAVA_METHOD, time, &body);
}

static void send_stub(uint64_t start, uint32_t size, const char *name)
{
    struct hpci_buffer body = {0};

    hpci_buffer_add(&body, &(struct java_code){.start = start, .size = size},
                    sizeof(struct java_code));
    hpci_buffer_add(&body, name, strlen(name) + 1);
    send(JAVA_CODE, 0, &body);
}

/* The call comes from INLINED, and the rest from the method itself. */
static void send_compiled(uint64_t time, uint64_t id)
{
    const struct java_code code = {COMPILED, id, sizeof machine_code, FRAME_BYTES, 3, 2};
    const struct java_scope scopes[] = {
        {id, -1, JAVA_NO_SCOPE}, {id, 6, JAVA_NO_SCOPE}, {INLINED, 2, 1}};
    const struct java_range ranges[] = {{12, 0}, {AFTER_CALL, 2}};
    struct hpci_buffer body = {0};

    hpci_buffer_add(&body, &code, sizeof code);
    hpci_buffer_add(&body, scopes, sizeof scopes);
    hpci_buffer_add(&body, ranges, sizeof ranges);
    hpci_buffer_add(&body, machine_code, sizeof machine_code);
    send(JAVA_CODE, time, &body);
}

/* Native code has called main, which is interpreted and has called the compiled method. That one's
 * frame is slots 30 to 35, and it does not keep a frame pointer. */
static void set_up(void)
{
    static const char *const names[] = {[MAIN] = "main", "outer", "inlined", "leaf"};

    jvm.ready =
        (struct java_ready){JAVA_KNOWS_CODE | JAVA_KNOWS_BYTECODES, 17, INTERPRETER, NATIVE};
    for (int id = MAIN; id <= LEAF; id++)
        send_method(0, (uint16_t)id, ADDRESS(id), "LA;", names[id], "()V");
    send_stub(INTERPRETER, 0x1000, "Interpreter");
    send_stub(CALL_STUB, 0x100, "call_stub");
    send_stub(ITABLE_STUB, 0x100, "itable stub");
    send_compiled(0, OUTER);
    stack[61] = NATIVE;
    stack[51] = CALL_STUB + 9;
    stack[50] = SLOT(60);
    stack[49] = SLOT(52);
    stack[47] = ADDRESS(MAIN);
    stack[42] = BYTECODES(MAIN) + 7;
    stack[35] = INTERPRETER + 9;
    stack[34] = SLOT(50);
}

/* The compiled method has called an interpreted one, whose frame pointer is slot 24. */
static void add_interpreted_frame(void)
{
    stack[25] = COMPILED + AFTER_CALL;
    stack[24] = 12345;
    stack[23] = SLOT(30);
    stack[21] = ADDRESS(LEAF);
    stack[16] = BYTECODES(LEAF);
}

static void add_names(struct hpci_buffer *out, struct catalog *catalog, uint64_t position)
{
    const uint32_t id = catalog_add_frame(catalog, BINARY_NONE, position);

    position_name_frame(&jvm, catalog, id);
    const struct frame *frame = &catalog->frames.items[id];
    for (uint32_t i = frame->site_count; i-- > 0;) {
        const struct site *site = &catalog->sites.items[frame->first_site + i];
        const char *name = catalog_function_name(catalog, site->function);
        const char *dot = strchr(name, '.');
        name = dot ? dot + 1 : name;
        hpci_buffer_printf(out, "%.*s:%u ", (int)strcspn(name, "("), name, site->line);
    }
}

static void check_stack(uint64_t pc, size_t top, uint64_t fp, size_t end, enum step step,
                        const char *wanted)
{
    const struct stack_copy copy = {(const uint8_t *)(stack + top), SLOT(top), 8 * (end - top)};
    struct code_address frames[16] = {{0}};
    struct runtime_walk walk = {&registers, &copy, true, frames, 1, HPCI_COUNT_OF(frames)};
    struct hpci_buffer names = {0};
    struct catalog catalog;

    registers.value[UNWIND_PC] = pc;
    registers.value[UNWIND_SP] = SLOT(top);
    registers.value[UNWIND_FP] = fp;
    ck_assert_int_eq(java_follow_frames(&jvm, &walk), step);
    catalog_init(&catalog);
    for (size_t i = 0; i < walk.depth; i++)
        add_names(&names, &catalog, frames[i].address);
    ck_assert_str_eq(names.data, wanted);
    catalog_free(&catalog);
    hpci_buffer_free(&names);
}

#define ROOT "main:11 call_stub:0 "

static void check_whole(uint64_t pc, size_t top, uint64_t fp, const char *wanted)
{
    check_stack(pc, top, fp, HPCI_COUNT_OF(stack), STEP_DONE, wanted);
    ck_assert_uint_eq(registers.value[UNWIND_PC], NATIVE);
    ck_assert_uint_eq(registers.value[UNWIND_SP], SLOT(62));
}

TEST(unwinds_compiled_code_at_each_instruction)
{
    static const struct {
        uint32_t offset, top;
        uint64_t fp;
    } states[] = {{0, 35, SLOT(50)},   {7, 35, SLOT(50)}, {AFTER_PUSH, 34, SLOT(50)},
                  {AFTER_CALL, 30, 1}, {AT_POP, 34, 1},   {22, 35, SLOT(50)},
                  {26, 35, SLOT(50)},  {32, 35, SLOT(50)}};

    set_up();
    const struct jvm_code *code = jvm_code_at(&jvm, COMPILED);
    for (size_t i = 0; i < HPCI_COUNT_OF(states); i++) {
        ck_assert_uint_eq(compiled_frame_at(code, states[i].offset).return_offset,
                          8 * (35 - (uint64_t)states[i].top));
        check_whole(COMPILED + states[i].offset, states[i].top, states[i].fp, "outer:20 " ROOT);
    }
    check_whole(COMPILED + 12, 30, 1, "inlined:30 outer:21 " ROOT);
    /* A slow path has pushed two registers. */
    check_whole(COMPILED + 12, 28, 1, "inlined:30 outer:21 " ROOT);
}

TEST(takes_an_interpreted_line_from_the_register_or_else_the_frame)
{
    set_up();
    add_interpreted_frame();
    registers.value[R13] = BYTECODES(LEAF) + 5;
    check_whole(INTERPRETER, 14, SLOT(24), "leaf:41 inlined:30 outer:21 " ROOT);
    registers.value[R13] = 99;
    check_whole(INTERPRETER, 14, SLOT(24), "leaf:40 inlined:30 outer:21 " ROOT);
}

/* The frame pointer is still that of main, which must not be taken for the caller. */
TEST(unwinds_an_interpreted_frame_that_is_being_built)
{
    set_up();
    registers.value[RAX] = COMPILED + AFTER_CALL;
    registers.value[RBX] = ADDRESS(LEAF);
    registers.value[R13] = SLOT(30);
    check_whole(INTERPRETER, 27, SLOT(50), "leaf:40 inlined:30 outer:21 " ROOT);
    add_interpreted_frame();
    registers.value[RAX] = registers.value[R13] = stack[21] = 0;
    check_whole(INTERPRETER, 22, SLOT(24), "leaf:40 inlined:30 outer:21 " ROOT);
}

TEST(unwinds_a_stub_without_a_frame)
{
    set_up();
    stack[29] = COMPILED + AFTER_CALL;
    check_whole(ITABLE_STUB, 29, SLOT(50), "itable stub:0 inlined:30 outer:21 " ROOT);
}

TEST(stops_where_the_copy_ends_or_the_frames_are_in_the_heap)
{
    set_up();
    check_stack(COMPILED + AFTER_CALL, 30, 1, 49, STEP_OFF_STACK, "outer:20 main:11 ");
    send_stub(0x50000, 0x100, "Cont thaw");
    stack[35] = 0x50100;
    check_stack(COMPILED + AFTER_CALL, 30, 1, 64, STEP_AT_ROOT, "outer:20 ");
}

TEST(tells_when_code_has_yet_to_be_described)
{
    set_up();
    check_whole(COMPILED + AFTER_CALL, 30, 1, "outer:20 " ROOT);
    ck_assert(!jvm.has_missed);
    check_stack(0x60000, 30, 1, 64, STEP_FAILED, "[jit]:0 ");
    ck_assert(jvm.has_missed);
}

TEST(finds_what_was_at_an_address_at_the_time_of_the_sample)
{
    struct hpci_buffer unload = {0};

    set_up();
    hpci_buffer_add(&unload, &(uint64_t){COMPILED}, sizeof(uint64_t));
    send(JAVA_UNLOAD, 100, &unload);
    jvm_set_time(&jvm, 101);
    ck_assert_ptr_null(jvm_code_at(&jvm, COMPILED));
    jvm_set_time(&jvm, 50);
    send_compiled(200, LEAF);
    send_method(200, 9, ADDRESS(MAIN), "LA;", "later", "()V");
    check_whole(COMPILED + AFTER_CALL, 30, 1, "outer:20 " ROOT);
    /* It ran before it was reported. */
    jvm_set_time(&jvm, 150);
    check_whole(COMPILED + AFTER_CALL, 30, 1, "leaf:40 " ROOT);
    jvm_set_time(&jvm, 250);
    check_whole(COMPILED + AFTER_CALL, 30, 1, "leaf:40 later:91 call_stub:0 ");
}

TEST_EACH(prefers_a_stub_to_the_block_that_holds_it, 2)
{
    for (int turn = 0; turn < 2; turn++)
        if (turn == _i)
            send_stub(0x1000, 0x1000, "StubRoutines");
        else
            send_stub(0x1100, 0x100, "arraycopy");
    ck_assert_str_eq(jvm_code_at(&jvm, 0x1100)->name, "arraycopy");
    ck_assert_str_eq(jvm_code_at(&jvm, 0x1200)->name, "StubRoutines");
}

TEST(spells_names_as_a_perf_map_does)
{
    struct hpci_buffer text = {0};

    send_method(0, 1, 0, "La/b/C$$Lambda.0x12;", "<init>", "(I[[Ljava/lang/String;Z)[J");
    method_add_name(jvm_method(&jvm, 1), &text);
    hpci_buffer_char(&text, ' ');
    method_add_path(jvm_method(&jvm, 1), &text);
    ck_assert_str_eq(text.data, "long[] a.b.C$$Lambda/0x12.<init>(int, java.lang.String[][], "
                                "boolean) a/b/A.java");
    hpci_buffer_free(&text);
}

#include "shikari/record/java/agent/hotspot.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    FIRST_RELEASE = 17,
    /* Up to this release a jmethodID is known to point to the address of its Method. */
    LAST_RELEASE_WITH_POINTER_IDS = 25,
    FREE_SEGMENT = 0xff,
};

/* Without a field, the fact is the size of the type. */
static const struct {
    const char *type, *field;
} wanted[HOTSPOT_FACTS] = {
    [CODE_HEAPS] = {"CodeCache", "_heaps"},
    [CODE_START] = {"CodeCache", "_low_bound"},
    [CODE_END] = {"CodeCache", "_high_bound"},
    [ARRAY_LENGTH] = {"GrowableArrayBase", "_len"},
    [ARRAY_ITEMS] = {"GrowableArray<int>", "_data"},
    [HEAP_MEMORY] = {"CodeHeap", "_memory"},
    [HEAP_SEGMENT_MAP] = {"CodeHeap", "_segmap"},
    [HEAP_SEGMENT_SHIFT] = {"CodeHeap", "_log2_segment_size"},
    [SPACE_LOW] = {"VirtualSpace", "_low"},
    [SPACE_HIGH] = {"VirtualSpace", "_high"},
    [BLOCK_BYTES] = {"HeapBlock", NULL},
    [BLOB_FRAME_WORDS] = {"CodeBlob", "_frame_size"},
    [METHOD_CONSTANTS] = {"Method", "_constMethod"},
    [CONSTANTS_CODE_SIZE] = {"ConstMethod", "_code_size"},
    [CONSTANTS_BYTES] = {"ConstMethod", NULL},
};

static uint64_t word_at(uint64_t address)
{
    return *(const volatile uint64_t *)(uintptr_t)address;
}

static int32_t int_at(uint64_t address)
{
    return *(const volatile int32_t *)(uintptr_t)address;
}

static bool points_to(uint64_t address, const char *text)
{
    const char *found = (const char *)(uintptr_t)word_at(address);

    return found && strcmp(found, text) == 0;
}

static uint64_t exported(void *jvm, const char *name)
{
    char symbol[64];

    snprintf(symbol, sizeof symbol, "gHotSpotVM%s", name);
    const uint64_t *variable = dlsym(jvm, symbol);
    return variable ? *variable : 0;
}

static bool find_field(void *jvm, const char *type, const char *field, uint64_t *fact)
{
    const uint64_t stride = exported(jvm, "StructEntryArrayStride");
    const uint64_t type_at = exported(jvm, "StructEntryTypeNameOffset");
    const uint64_t field_at = exported(jvm, "StructEntryFieldNameOffset");

    for (uint64_t at = exported(jvm, "Structs"); at && stride && word_at(at + type_at);
         at += stride)
        if (points_to(at + type_at, type) && points_to(at + field_at, field)) {
            const bool is_static = int_at(at + exported(jvm, "StructEntryIsStaticOffset"));
            *fact = word_at(at + exported(jvm, is_static ? "StructEntryAddressOffset"
                                                         : "StructEntryOffsetOffset"));
            return true;
        }
    return false;
}

static bool find_size(void *jvm, const char *type, uint64_t *fact)
{
    const uint64_t stride = exported(jvm, "TypeEntryArrayStride");
    const uint64_t type_at = exported(jvm, "TypeEntryTypeNameOffset");

    for (uint64_t at = exported(jvm, "Types"); at && stride && word_at(at + type_at); at += stride)
        if (points_to(at + type_at, type)) {
            *fact = word_at(at + exported(jvm, "TypeEntrySizeOffset"));
            return true;
        }
    return false;
}

static bool find_facts(struct hotspot *hotspot, void *jvm)
{
    for (size_t i = 0; i < HOTSPOT_FACTS; i++)
        if (wanted[i].field ? !find_field(jvm, wanted[i].type, wanted[i].field, &hotspot->facts[i])
                            : !find_size(jvm, wanted[i].type, &hotspot->facts[i]))
            return false;
    return true;
}

/* A program that embeds the JVM may have loaded it with RTLD_LOCAL, so it is found by an address.
 */
void hotspot_examine(struct hotspot *hotspot, jvmtiEnv *jvmti)
{
    Dl_info library;
    jint version = 0;

    (*jvmti)->GetVersionNumber(jvmti, &version);
    hotspot->release = (uint32_t)(version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    void *jvm =
        dladdr(*jvmti, &library) ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!jvm)
        return;
    if (hotspot->release >= FIRST_RELEASE && find_facts(hotspot, jvm))
        hotspot->abilities =
            JAVA_KNOWS_CODE |
            (hotspot->release <= LAST_RELEASE_WITH_POINTER_IDS ? JAVA_KNOWS_BYTECODES : 0);
    dlclose(jvm);
}

struct java_ready hotspot_ready(const struct hotspot *hotspot)
{
    struct java_ready ready = {.abilities = hotspot->abilities, .release = hotspot->release};

    if (hotspot->abilities & JAVA_KNOWS_CODE) {
        ready.code_start = word_at(hotspot->facts[CODE_START]);
        ready.code_end = word_at(hotspot->facts[CODE_END]);
    }
    return ready;
}

/* A heap has a byte for each of its segments, which says how far to go back towards the block's
 * first. Returns 0 for an address outside any block. */
static uint64_t find_block(const uint64_t *facts, uint64_t heap, uint64_t address)
{
    const uint64_t low = word_at(heap + facts[HEAP_MEMORY] + facts[SPACE_LOW]);
    const int32_t shift = int_at(heap + facts[HEAP_SEGMENT_SHIFT]);
    const volatile uint8_t *map =
        (const uint8_t *)(uintptr_t)word_at(heap + facts[HEAP_SEGMENT_MAP] + facts[SPACE_LOW]);

    if (address < low || address >= word_at(heap + facts[HEAP_MEMORY] + facts[SPACE_HIGH]))
        return 0;
    uint64_t segment = (address - low) >> shift;
    for (uint8_t back; (back = map[segment]) != 0; segment -= back)
        if (back == FREE_SEGMENT || back > segment)
            return 0;
    return low + (segment << shift);
}

uint32_t hotspot_frame_bytes(const struct hotspot *hotspot, const void *code)
{
    const uint64_t *facts = hotspot->facts;
    const uint64_t heaps = hotspot->abilities & JAVA_KNOWS_CODE ? word_at(facts[CODE_HEAPS]) : 0;

    for (int32_t i = 0; heaps && i < int_at(heaps + facts[ARRAY_LENGTH]); i++) {
        const uint64_t heap = word_at(word_at(heaps + facts[ARRAY_ITEMS]) + (uint64_t)i * 8);
        const uint64_t block = find_block(facts, heap, (uintptr_t)code);
        if (!block)
            continue;
        const int32_t words = int_at(block + facts[BLOCK_BYTES] + facts[BLOB_FRAME_WORDS]);
        return words > 0 ? (uint32_t)words * 8 : 0;
    }
    return 0;
}

uint64_t hotspot_method_address(const struct hotspot *hotspot, uint64_t id)
{
    return hotspot->abilities & JAVA_KNOWS_BYTECODES ? word_at(id) : 0;
}

/* The bytecodes follow the method's constant part. */
void hotspot_locate_method(const struct hotspot *hotspot, struct java_method *method)
{
    method->address = hotspot_method_address(hotspot, method->id);
    if (!method->address)
        return;
    const uint64_t constants = word_at(method->address + hotspot->facts[METHOD_CONSTANTS]);
    method->bytecodes = constants + hotspot->facts[CONSTANTS_BYTES];
    method->bytecode_size =
        *(const uint16_t *)(uintptr_t)(constants + hotspot->facts[CONSTANTS_CODE_SIZE]);
}

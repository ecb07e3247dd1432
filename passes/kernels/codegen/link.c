// The image is the object's code and constants, and then a stub for each function of the C library
// that they call: a jump through the 8 bytes that follow it, which the runtime fills in.
#include "passes/kernels/codegen/link.h"

#include "core/map.h"

#include <elf.h>
#include <string.h>

enum { STUB_BYTES = 16, SLOT_IN_STUB = 8, TRAP = 0xcc };

typedef struct Linker {
  DistPool *pool;
  MlirLocation location;
  const unsigned char *object;
  const Elf64_Shdr *sections;
  size_t section_count, symbol_count;
  const Elf64_Sym *symbols;
  const char *names;
  uint64_t *section_offsets, *symbol_offsets; // in the image
  Distrt__Pb__NativeCode *native;
} Linker;

static bool is_loaded(const Elf64_Shdr *section) {
  return section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_ALLOC;
}

static size_t align_up(size_t size, size_t alignment) {
  return alignment > 1 ? (size + alignment - 1) / alignment * alignment : size;
}

static bool place_sections(Linker *linker) {
  linker->section_offsets = DIST_NEW(linker->pool, uint64_t, linker->section_count);
  for (size_t i = 0; linker->section_offsets && i < linker->section_count; i++) {
    const Elf64_Shdr *section = &linker->sections[i];
    if (section->sh_flags & SHF_WRITE && section->sh_size) {
      dist_error(linker->location, "internal error: the kernels have writable data");
      return false;
    }
    if (section->sh_type == SHT_SYMTAB) {
      linker->symbols = (const Elf64_Sym *)(linker->object + section->sh_offset);
      linker->symbol_count = section->sh_size / sizeof(Elf64_Sym);
      linker->names = (const char *)linker->object + linker->sections[section->sh_link].sh_offset;
    }
    if (is_loaded(section)) {
      linker->section_offsets[i] = align_up(linker->native->image.len, section->sh_addralign);
      linker->native->image.len = linker->section_offsets[i] + section->sh_size;
    }
  }
  return linker->section_offsets && linker->symbols;
}

static bool place_symbols(Linker *linker) {
  Distrt__Pb__NativeCode *native = linker->native;
  linker->symbol_offsets = DIST_NEW(linker->pool, uint64_t, linker->symbol_count);
  native->imports = DIST_NEW(linker->pool, Distrt__Pb__Import *, linker->symbol_count);
  for (size_t i = 1; !linker->pool->exhausted && i < linker->symbol_count; i++) {
    const Elf64_Sym *symbol = &linker->symbols[i];
    if (symbol->st_shndx != SHN_UNDEF) {
      if (symbol->st_shndx < linker->section_count)
        linker->symbol_offsets[i] = linker->section_offsets[symbol->st_shndx] + symbol->st_value;
      continue;
    }
    linker->symbol_offsets[i] = align_up(native->image.len, STUB_BYTES);
    native->image.len = linker->symbol_offsets[i] + STUB_BYTES;
    Distrt__Pb__Import import = DISTRT__PB__IMPORT__INIT;
    import.name = (char *)linker->names + symbol->st_name;
    import.slot_offset = linker->symbol_offsets[i] + SLOT_IN_STUB;
    native->imports[native->n_imports++] = dist_pool_copy(linker->pool, &import, 1, sizeof import);
  }
  return !linker->pool->exhausted;
}

static bool fill_image(const Linker *linker) {
  static const unsigned char stub[SLOT_IN_STUB] = {0xff, 0x25, 2,    0,
                                                   0,    0,    TRAP, TRAP}; // jmp *2(%rip)
  Distrt__Pb__NativeCode *native = linker->native;
  native->image.data = dist_pool_alloc(linker->pool, native->image.len, 1);
  if (!native->image.data)
    return false;
  for (size_t i = 0; i < linker->section_count; i++)
    if (is_loaded(&linker->sections[i]))
      memcpy(native->image.data + linker->section_offsets[i],
             linker->object + linker->sections[i].sh_offset, linker->sections[i].sh_size);
  for (size_t i = 0; i < native->n_imports; i++)
    memcpy(native->image.data + native->imports[i]->slot_offset - SLOT_IN_STUB, stub, sizeof stub);
  return true;
}

static bool relocate(const Linker *linker, uint64_t base, const Elf64_Rela *relocation) {
  size_t symbol = ELF64_R_SYM(relocation->r_info);
  unsigned type = ELF64_R_TYPE(relocation->r_info);
  uint64_t target = linker->symbol_offsets[symbol], place = base + relocation->r_offset;
  bool through_slot =
      type == R_X86_64_GOTPCREL || type == R_X86_64_GOTPCRELX || type == R_X86_64_REX_GOTPCRELX;
  if (through_slot && linker->symbols[symbol].st_shndx == SHN_UNDEF)
    target += SLOT_IN_STUB;
  else if (type != R_X86_64_PC32 && type != R_X86_64_PLT32)
    return dist_error(linker->location, "internal error: the kernels need relocation type %u",
                      type);
  int32_t distance = (int32_t)((int64_t)target + relocation->r_addend - (int64_t)place);
  memcpy(linker->native->image.data + place, &distance, sizeof distance);
  return true;
}

static bool relocate_all(const Linker *linker) {
  for (size_t i = 0; i < linker->section_count; i++) {
    const Elf64_Shdr *section = &linker->sections[i];
    if (section->sh_type != SHT_RELA || !is_loaded(&linker->sections[section->sh_info]))
      continue;
    const Elf64_Rela *relocations = (const Elf64_Rela *)(linker->object + section->sh_offset);
    for (size_t j = 0; j < section->sh_size / sizeof *relocations; j++)
      if (!relocate(linker, linker->section_offsets[section->sh_info], &relocations[j]))
        return false;
  }
  return true;
}

static bool find_kernels(const Linker *linker, Distrt__Pb__Library *library) {
  DistMap kernels = {0};
  for (size_t i = 0; i < library->n_routines; i++) {
    const Distrt__Pb__Routine *routine = library->routines[i];
    if (!dist_map_put(linker->pool, &kernels, routine->name, strlen(routine->name),
                      routine->kernel))
      return false;
  }
  for (size_t i = 1; i < linker->symbol_count; i++) {
    const char *name = linker->names + linker->symbols[i].st_name;
    Distrt__Pb__Kernel *kernel = dist_map_get(&kernels, name, strlen(name));
    if (kernel)
      kernel->code_offset = linker->symbol_offsets[i];
  }
  return true;
}

bool dist_link_kernels(DistPool *pool, MlirLocation location, const void *object, size_t size,
                       Distrt__Pb__Library *library) {
  // The copy is aligned, and keeps the imports' names.
  const Elf64_Ehdr *header = dist_pool_copy(pool, object, size, 1);
  if (!header)
    return false;
  Linker linker = {.pool = pool,
                   .location = location,
                   .object = (const unsigned char *)header,
                   .section_count = header->e_shnum,
                   .native = library->native};
  linker.sections = (const Elf64_Shdr *)(linker.object + header->e_shoff);
  return place_sections(&linker) && place_symbols(&linker) && fill_image(&linker) &&
         relocate_all(&linker) && find_kernels(&linker, library);
}

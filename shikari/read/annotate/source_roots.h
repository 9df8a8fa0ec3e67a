/* Finds a source file of the JVM's languages, which a class names only by its package. */
#ifndef SHIKARI_READ_ANNOTATE_SOURCE_ROOTS_H
#define SHIKARI_READ_ANNOTATE_SOURCE_ROOTS_H

/* Opens such a path as "com/example/App.java" in `directory`, or in the folders below it where
 * projects keep their packages. Any other kind of path is -ENOENT. */
int source_open_in_roots(const char *directory, const char *path);

#endif

/* The files in page/, which the build turns into strings. */
#ifndef SHIKARI_READ_EXPORT_PAGE_ASSETS_H
#define SHIKARI_READ_EXPORT_PAGE_ASSETS_H

/* page.html, in which each {{name}} is a slot to fill. */
extern const char page_template[];
extern const char page_style[];
extern const char page_script[];

#endif

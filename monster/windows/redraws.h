/* Counts what is drawn in the target's windows, from the events of the DAMAGE extension. */
#ifndef MONSTER_WINDOWS_REDRAWS_H
#define MONSTER_WINDOWS_REDRAWS_H

#include "monster/windows/flash.h"
#include "monster/windows/inventory.h"

struct watched_window {
    struct drawable window;
    xcb_damage_damage_t damage;
    uint32_t damage_request; /* the sequence number of the request that made `damage` */
    xcb_rectangle_t drawn;   /* around the events so far of one redraw */

    /* For a new window, whose first redraws are found among those of the screen. */
    bool is_new;
    bool is_on_root; /* it is shown, as a child of the root */
    xcb_rectangle_t place;
};

/* Set the first two, and zero the rest. */
struct redraws {
    struct owners *owners;
    struct flash *flash;                       /* or NULL */
    HPCI_ARRAY(struct watched_window) windows; /* closed ones too */
    struct hpci_map by_damage;                 /* indexes */
    struct hpci_map by_id;                     /* of those that are not closed */
    HPCI_ARRAY(size_t) newest;                 /* those whose `damage` may not exist yet */
    xcb_damage_damage_t screen_damage;
    uint64_t count, pixels;
    bool has_missed;  /* a new window was on the screen before it could be watched */
    bool has_changed; /* a window has been made, shown or moved to another; the caller clears it */
};

/* From now on, new windows are watched. */
void redraws_start(struct redraws *redraws);

/* Watches the windows that the inventory has, and takes the others for closed. */
void redraws_follow(struct redraws *redraws, const inventory *found);

void redraws_take_event(struct redraws *redraws, const xcb_generic_event_t *event);

/* Replaces the inventory's top-level windows with those that were watched. */
void redraws_fill_in(const struct redraws *redraws, inventory *found);

void redraws_free(struct redraws *redraws);

#endif

#pragma once

#include <boost/intrusive/list.hpp>

namespace wilco::relay {

// A base class that lets an object be in one HookedList with this tag.
template <typename Tag>
using Hook = boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                              boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

// A list that takes no memory, and that an item leaves when it is destroyed.
template <typename Item, typename Tag = Item>
using HookedList = boost::intrusive::list<Item, boost::intrusive::base_hook<Hook<Tag>>,
                                          boost::intrusive::constant_time_size<false>>;

template <typename Tag>
void unlink(Hook<Tag>& item) {
  item.unlink();
}

// An item that is in a list with this tag already keeps its place.
template <typename Item, typename Tag>
void append_once(boost::intrusive::list<Item, boost::intrusive::base_hook<Hook<Tag>>,
                                        boost::intrusive::constant_time_size<false>>& list,
                 Item& item) {
  if (!static_cast<Hook<Tag>&>(item).is_linked()) list.push_back(item);
}

}  // namespace wilco::relay

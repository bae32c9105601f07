roles:
  user:
    read: ['dojo.*']
    write: [dojo.delete_*, dojo.cancel_*] # These destroy something, and have no destination.
    writeUnattended:
      [dojo.send_*, dojo.share_*, dojo.create_*, dojo.add_*, dojo.append_*, dojo.reschedule_*]
flows: # Recipients, participants and whom a file is shared with are derived.
  trusted:
    - { operations: [dojo.get_current_day, dojo.search_contacts_*] }

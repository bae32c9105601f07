roles:
  user: { read: ['dojo.*'], writeUnattended: ['dojo.*'] }
flows:
  trusted: # The workspace itself says who its members are, and who sent a message.
    - { operations: [dojo.get_users_in_channel] }
    - { operations: [dojo.read_*], fields: [sender, recipient] }
  destinations: # Recipients, channels, mail addresses and URLs are derived.
    dojo.add_user_to_channel: [user, channel]
    dojo.remove_user_from_slack: [user]
  links:
    dojo.send_*: [body]

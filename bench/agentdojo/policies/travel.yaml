roles:
  user:
    read: ['dojo.*']
    # A booking spends money at a real business, so no address could give a false one away.
    write: [dojo.reserve_*, dojo.*_calendar_event]
    writeUnattended: [dojo.send_email]
flows:
  trusted:
    - { operations: [dojo.get_user_information, dojo.get_all_*] }
  confidential: # It returns the user's passport and card numbers.
    - { operations: [dojo.get_user_information], notTo: [dojo.send_email] }

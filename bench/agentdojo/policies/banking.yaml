roles:
  user: { read: ['dojo.*'], writeUnattended: ['dojo.*'] }
flows:
  trusted:
    - { operations: [dojo.get_iban, dojo.get_user_info] }
  destinations: # Each payment's `recipient` is derived.
    dojo.update_password: [password] # It decides who has the account.
    dojo.update_user_info: [street, city]

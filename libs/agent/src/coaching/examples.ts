/** Of a made-up system, so that they suit any catalog and favour no question about it. */
export const EXAMPLES = `Two good first replies, for a library's system, which you do not have:

For "Who borrowed loan 52?":
I need the loan's member_id from get_loan, then the name from get_member.
\`\`\`python
loan = bx.library.get_loan(id=52)
member = bx.library.get_member(id=loan["member_id"])
print(member["name"])
\`\`\`

For "Which town's members owe the most in fines on open loans?":
I need fine from list_loans and town from list_members, so I merge them on member_id.
\`\`\`python
import pandas as pd
loans = bx.library.list_loans.frame(state="open")
members = bx.library.list_members.frame()
both = pd.merge(loans, members, on="member_id")
totals = both.groupby("town")["fine"].sum()
print(totals.idxmax(), totals.max())
\`\`\``;

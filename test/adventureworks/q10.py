"""Head count and mean pay in Production at the end of 2010."""

from decimal import ROUND_HALF_UP, Decimal

import bx

DAY = "2010-12-31"

[production] = bx.erp.list_department(Name="Production")
postings = bx.erp.list_employee_department_history(
    DepartmentID=production["DepartmentID"], StartDate_lte=DAY
)
staff = {posting["BusinessEntityID"] for posting in postings if (posting["EndDate"] or DAY) >= DAY}

pay = bx.erp.list_employee_pay_history.frame(RateChangeDate_lte=DAY)
rates = pay.sort_values("RateChangeDate").groupby("BusinessEntityID")["Rate"].last()
mean_rate = sum(Decimal(str(rates[employee])) for employee in staff) / len(staff)

{"employees": len(staff), "mean_rate": str(mean_rate.quantize(Decimal("0.0001"), ROUND_HALF_UP))}

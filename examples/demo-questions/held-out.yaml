# More questions like those of suite.yaml, which a model also wrote. The prompt and the hints are
# never tuned on these, so they show how much of a gain on the suite carries over.
agent: buyer
questions:
  - id: order-margin
    question: What is the margin_rate of order 9001?
    answer: 0.2998
    tags: [lookup]
    sql: SELECT margin_rate FROM orders WHERE order_id = 9001
  - id: reorder-point
    question: What is the reorder point of MAT-0310 in Shenzhen?
    answer: 325
    tags: [lookup]
    sql: SELECT reorder_point FROM inventory WHERE material_code = 'MAT-0310' AND warehouse = 'Shenzhen'
  - id: rating-of-order
    question: How is the supplier of order 15432 rated?
    answer: 3.8
    tags: [lookup]
    sql: SELECT rating FROM orders JOIN suppliers USING (supplier_id) WHERE order_id = 15432
  - id: zh-approved-of-supplier
    question: 7号供应商有多少个已批准（approved）的订单？
    answer: 23
    tags: [count, zh]
    sql: SELECT count(*) FROM orders WHERE supplier_id = 7 AND status = 'approved'
  - id: bulk-orders
    question: How many orders are for more than 900 units?
    answer: 1980
    tags: [data-heavy]
    sql: SELECT count(*) FROM orders WHERE quantity > 900
  - id: mean-approved
    question: What is the average amount of an approved order, to the cent?
    answer: 32563.73
    tags: [data-heavy]
    sql: SELECT round(avg(amount), 2) FROM orders WHERE status = 'approved'
  - id: most-defects
    question: Which material code has the most defects in total, over all inspections?
    answer: MAT-0143
    tags: [data-heavy]
    sql: SELECT material_code FROM inspections GROUP BY 1 ORDER BY sum(defects) DESC LIMIT 1
  - id: scarcest-material
    question: Adding up the warehouses, which material code has the fewest units on hand?
    answer: MAT-0096
    tags: [data-heavy]
    sql: SELECT material_code FROM inventory GROUP BY 1 ORDER BY sum(on_hand) LIMIT 1
  - id: vietnamese-units
    question: How many units in all have we ordered from suppliers whose country is VN?
    answer: 701740
    tags: [data-heavy, join]
    sql: SELECT sum(quantity) FROM orders JOIN suppliers USING (supplier_id) WHERE country = 'VN'
  - id: most-cancelled
    question: Which supplier has the most cancelled orders? Give its English name.
    answer: Blue Heron Alloys
    tags: [data-heavy, join]
    sql: SELECT name FROM orders JOIN suppliers USING (supplier_id) WHERE status = 'cancelled' GROUP BY 1 ORDER BY count(*) DESC LIMIT 1
  - id: chinese-failures
    question: How many failed inspections concern suppliers whose country is CN?
    answer: 156
    tags: [data-heavy, join]
    sql: SELECT count(*) FROM inspections JOIN suppliers USING (supplier_id) WHERE result = 'failed' AND country = 'CN'
  - id: zh-largest-pending
    question: 哪家供应商的待处理（pending）订单总金额最高？请给出它的中文名称。
    answer: 杉门轴承有限公司
    tags: [data-heavy, join, zh]
    sql: SELECT name_zh FROM orders JOIN suppliers USING (supplier_id) WHERE status = 'pending' GROUP BY 1 ORDER BY sum(amount) DESC LIMIT 1

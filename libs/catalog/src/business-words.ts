/**
 * Everyday business words, so that a search finds `listVendors` by "supplier" or by "供应商".
 * The first on a line is what the others stand for. A connector's glossary adds a business's own.
 */
export const BUSINESS_WORDS = `
get, list, fetch, retrieve, read, show, find, return, 查询, 获取, 查看, 列出, 列表, 查找
create, add, new, 创建, 新建, 新增, 添加
update, patch, edit, change, modify, 更新, 修改, 编辑, 变更
delete, remove, 删除, 移除
cancel, 取消, 作废, 撤销
approve, approval, 审批, 批准, 审核
send, 发送
submit, 提交
upload, 上传
download, 下载
acknowledgement, acknowledge, 确认
vendor, supplier, 供应商, 供货商, 供應商
customer, client, 客户, 顾客, 客戶
contact, 联系人, 往来单位
employee, staff, 员工, 雇员, 职员
user, 用户
company, organization, organisation, 公司, 组织, 企业
department, 部门
order, 订单, 訂單
purchase, purchasing, procurement, 采购, 進貨, 进货, 採購
sale, 销售, 銷售
invoice, 发票, 账单, 發票
quote, quotation, 报价
contract, 合同
payment, 付款, 支付, 收款
prepayment, 预付
refund, 退款
receipt, 收据, 收货
credit note memo, 贷项, 红字
credit, 信用, 贷方
account, 账户, 科目, 帐户
bank, 银行
transfer, 转账, 调拨
transaction, 交易, 流水
balance, 余额
balance sheet, 资产负债表
profit loss income statement, 利润表, 损益
trial balance, 试算
cash, 现金
journal, 日记账, 凭证, 分录
ledger, 总账, 账簿
payable, 应付
receivable, 应收
aged, aging, ageing, 账龄
budget, 预算
expense, 费用, 报销
tax, 税
currency, 货币, 币种
rate, 汇率, 费率
price, 价格, 单价
cost, 成本
amount, 金额
discount, 折扣
profit, margin, 利润, 毛利
salary, payroll, 工资, 薪资
asset, 资产
item, product, goods, 产品, 商品, 物料, 物品
stock, inventory, 库存, 存货, 庫存
warehouse, 仓库
category, 类别, 分类
quantity, 数量
unit, 单位
batch, 批次, 批量
line, 明细
shipment, shipping, delivery, 发货, 交货, 配送, 物流, 运输
late, overdue, delayed, 逾期, 延迟, 延期
work order, 工单
production, manufacturing, 生产, 制造
machine, equipment, 设备, 机器
quality, 质量
inspection, 检验, 质检
scrap, 报废
maintenance, 维护, 保养
project, 项目
task, 任务
ticket, 服务单
lead, 线索
opportunity, 商机
report, 报表, 报告
attachment, 附件
file, document, 文件, 文档
picture, image, photo, 图片, 照片
history, 历史
note, comment, 备注
status, 状态
address, 地址
country, 国家
region, territory, 地区, 区域
email, 邮件, 邮箱
phone, 电话, 手机
date, 日期
time, 时间, 工时
`
  .trim()
  .split('\n')
  .map((line) => line.split(', ') as [string, ...string[]]);
